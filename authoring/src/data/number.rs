//! Numbers as spreadsheets write them, with either decimal mark and with marks between thousands.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Point,
    Comma,
}

/// A cell's value where the decimal mark is a point, and where it is a comma.
#[derive(Debug, Clone, Copy)]
pub(super) struct Readings {
    point: Option<f64>,
    comma: Option<f64>,
}

impl Readings {
    pub fn of(cell: &str) -> Self {
        // Spreadsheets keep a number as text by writing `'1.5` or `="1.5"`.
        let cell = cell.trim_matches(['\'', '=', '"']).replace('−', "-");
        Self { point: read(&cell, '.', ','), comma: read(&cell, ',', '.') }
    }

    pub fn is_number(self) -> bool {
        self.point.or(self.comma).is_some()
    }

    /// The only mark with which the cell is a number.
    pub fn proves(self) -> Option<Mark> {
        match (self.point, self.comma) {
            (Some(_), None) => Some(Mark::Point),
            (None, Some(_)) => Some(Mark::Comma),
            _ => None,
        }
    }

    /// Gives nothing for `1,234` where the file's mark is unknown.
    pub fn value(self, mark: Option<Mark>) -> Option<f64> {
        match self.proves().or(mark) {
            Some(Mark::Point) => self.point,
            Some(Mark::Comma) => self.comma,
            None => self.point.filter(|_| self.point == self.comma),
        }
    }
}

fn read(cell: &str, decimal: char, thousands: char) -> Option<f64> {
    let (whole, fraction) = cell.split_at(cell.find(decimal).unwrap_or(cell.len()));
    let marks = [thousands, ' ', '\u{a0}', '\u{202f}', '\'', '’'];
    if whole.contains(marks) {
        let mut groups = whole.trim_start_matches(['-', '+']).split(marks);
        let first = groups.next()?;
        let is_whole_group =
            |group: &str| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit());
        if !(1..=3).contains(&first.len()) || first.starts_with('0') || !groups.all(is_whole_group) {
            return None;
        }
    }
    let plain = whole.replace(marks, "") + fraction.replacen(decimal, ".", 1).as_str();
    plain.parse().ok().filter(|value: &f64| value.is_finite())
}
