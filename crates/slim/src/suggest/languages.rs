//! The names under which instructions speak of a kind of file.

use super::reading::is_among;

pub(super) struct Language {
    pub name: &'static str,
    /// The words that stand for it in a title.
    titles: &'static str,
    /// What else a fence may call it.
    fences: &'static str,
    pub extensions: &'static str,
}

const fn language(
    name: &'static str,
    titles: &'static str,
    fences: &'static str,
    extensions: &'static str,
) -> Language {
    Language { name, titles, fences, extensions }
}

/// Those in which programs are written come first.
const LANGUAGES: [Language; 18] = [
    language(
        "TypeScript or JavaScript",
        "typescript javascript react vue svelte angular",
        "ts tsx js jsx",
        "ts tsx mts cts js jsx mjs cjs vue svelte",
    ),
    language("Python", "python django", "py", "py pyi"),
    language("Rust", "rust", "rs", "rs"),
    language("Go", "golang", "go", "go"),
    language("Kotlin", "kotlin", "kt", "kt kts"),
    language("Java", "java", "", "java"),
    language("C#", "c# csharp dotnet", "cs", "cs csproj razor"),
    language("Ruby", "ruby rails", "rb", "rb erb rake"),
    language("PHP", "php laravel", "", "php"),
    language("Swift", "swift swiftui", "", "swift"),
    language("Dart", "dart flutter", "", "dart"),
    language("Scala", "scala", "", "scala"),
    language("Elixir", "elixir", "", "ex exs heex"),
    language("C or C++", "c++ cpp", "c", "c h cc cpp hpp"),
    language("SQL", "sql", "", "sql"),
    language("CSS", "css scss", "", "css scss sass less"),
    language("Terraform", "terraform", "hcl tf", "tf tfvars"),
    language("Markdown", "markdown", "", "md mdx"),
];
const FOR_PROGRAMS: usize = 14;

pub(super) fn for_programs() -> &'static [Language] {
    &LANGUAGES[..FOR_PROGRAMS]
}

/// The languages that a title names. `Go` is one only where a word such as `style` follows it.
pub(super) fn in_title(words: &[String]) -> Vec<&'static Language> {
    let is_go = |pair: &[String]| {
        pair[0] == "go" && is_among("style code conventions guidelines rules standards", &pair[1])
    };
    let has_go = words == ["go"] || words.windows(2).any(is_go);
    let is_named =
        |it: &&Language| words.iter().any(|word| is_among(it.titles, word)) || has_go && it.name == "Go";
    LANGUAGES.iter().filter(is_named).collect()
}

pub(super) fn of_fence(name: &str) -> Option<&'static Language> {
    for_programs().iter().find(|it| is_among(it.titles, name) || is_among(it.fences, name))
}
