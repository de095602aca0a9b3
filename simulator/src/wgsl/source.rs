//! Byte offsets as lines and columns, and the error that every stage of the loader gives.

use naga::Span;
use warpschool_api::Diagnostic;

pub struct Problem {
    pub span: Span,
    pub message: String,
}

pub type Checked<T> = Result<T, Problem>;

pub fn refuse<T>(span: Span, message: impl Into<String>) -> Checked<T> {
    Err(Problem { span, message: message.into() })
}

pub struct Source<'a> {
    pub text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Self {
        let ends_line = |&(at, end): &(usize, &str)| end == "\n" || !text[at..].starts_with("\r\n");
        let later = text.match_indices(['\n', '\r']).filter(ends_line).map(|(at, _)| at + 1);
        Self { text, line_starts: std::iter::once(0).chain(later).collect() }
    }

    /// Nothing, for code that the student did not write.
    fn range(&self, span: Span) -> Option<std::ops::Range<usize>> {
        span.to_range().filter(|range| self.text.get(range.clone()).is_some())
    }

    pub fn line(&self, span: Span) -> Option<u32> {
        self.range(span).map(|range| self.line_at(range.start))
    }

    fn line_at(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    fn position(&self, offset: usize) -> (u32, u32) {
        let line = self.line_at(offset);
        (line, self.text[self.line_starts[line as usize - 1]..offset].chars().count() as u32 + 1)
    }

    /// The text between backticks, if it is short enough to stand in a sentence.
    pub fn quote(&self, span: Span) -> Option<String> {
        let text = self.text[self.range(span)?].trim_end_matches(';');
        (!text.is_empty() && text.len() <= 48 && !text.contains(['\n', '\r'])).then(|| format!("`{text}`"))
    }

    pub fn diagnostic(&self, problem: Problem) -> Diagnostic {
        let span = self.range(problem.span).map(|range| {
            let ((line, column), (end_line, end_column)) =
                (self.position(range.start), self.position(range.end));
            warpschool_api::Span { line, column, end_line, end_column }
        });
        Diagnostic { span, ..Diagnostic::error(problem.message) }
    }
}
