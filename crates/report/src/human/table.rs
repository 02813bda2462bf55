//! Aligned columns without borders.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::page::{DIM, Page, paint};
use crate::text::plain;

pub(super) struct Table {
    /// `<` or `>` for each column.
    alignment: &'static str,
    rows: Vec<Vec<(Style, String)>>,
}

impl Table {
    pub fn new(alignment: &'static str) -> Self {
        Self { alignment, rows: Vec::new() }
    }

    pub fn headed(alignment: &'static str, headings: &[&str]) -> Self {
        Self { alignment, rows: vec![headings.iter().map(|heading| (DIM, heading.to_string())).collect()] }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = (Style, String)>) {
        self.rows.push(cells.into_iter().map(|(style, text)| (style, plain(&text).into_owned())).collect());
    }

    pub fn write(&self, page: &mut Page, indent: usize) {
        let widest = |column: usize| {
            self.rows.iter().filter_map(|row| row.get(column)).map(|(_, text)| text.width()).max()
        };
        let widths: Vec<usize> =
            (0..self.alignment.len()).map(|column| widest(column).unwrap_or(0)).collect();
        for row in &self.rows {
            // Padding waits until something follows it, so that no line ends in spaces.
            let mut padding = indent;
            let cells = row.iter().zip(&widths).zip(self.alignment.chars());
            for (((style, text), &width), align) in cells.filter(|((_, width), _)| **width > 0) {
                let (before, after) =
                    if align == '>' { (width - text.width(), 0) } else { (0, width - text.width()) };
                padding += before;
                if !text.is_empty() {
                    page.0 += &" ".repeat(std::mem::take(&mut padding));
                    page.0 += &paint(*style, text);
                }
                padding += after + 2;
            }
            page.0.push('\n');
        }
    }
}
