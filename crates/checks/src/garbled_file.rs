use crate::prelude::*;

declare! {
    /// An instruction file that is not saved as UTF-8.
    ///
    /// The client reads every file as UTF-8. From UTF-16, which Windows PowerShell writes by default, Claude
    /// gets a zero byte after each letter at several times the cost, and no import or `paths` works. From
    /// Latin-1 it gets `�` for each accented letter.
    ///
    /// Save the file as UTF-8. A byte order mark and CRLF line ends are fine.
    GarbledFile = "garbled-file", Warning
}

impl StateCheck for GarbledFile {
    fn affected(&self, change: &Change) -> Focus {
        change.edited_files()
    }

    fn inspect(&self, side: &Side, focus: &Focus) -> Vec<Finding> {
        side.each_file(focus, |id| {
            let document = side.world.document(id);
            let source = &document.source;
            let in_word = |(at, lost): &(usize, &str)| {
                source[..*at].ends_with(char::is_alphabetic)
                    || source[at + lost.len()..].starts_with(char::is_alphabetic)
            };
            let finding = if source.bytes().take(40).filter(|&byte| byte == 0).count() > 3 {
                let fault =
                    format!("is saved as UTF-16, which reaches Claude garbled, at {:#}", document.tokens());
                Finding::about(self, side.spot(id), fault)
            } else {
                let (at, lost) = source.match_indices('\u{fffd}').find(in_word)?;
                let fault = "has letters that are not UTF-8, which reach Claude as `�`";
                Finding::about(self, side.spot_at(id, at..at + lost.len()), fault)
            };
            side.is_prose(id).then(|| finding.help("save it as UTF-8"))
        })
    }
}
