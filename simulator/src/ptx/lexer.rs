use super::PtxError;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Token<'a> {
    /// A name, an opcode or a directive, dots and all.
    Word(&'a str),
    Number(&'a str),
    /// Without its quotes.
    Text(&'a str),
    Mark(u8),
    End,
}

/// Reads tokens one ahead. Cloning it is how a parser looks further.
#[derive(Clone)]
pub struct Lexer<'a> {
    text: &'a str,
    /// Where `next` begins and ends.
    start: usize,
    end: usize,
    next: Token<'a>,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%' | b'.')
}

impl<'a> Lexer<'a> {
    pub fn at(text: &'a str, offset: usize) -> Self {
        let mut lexer = Self { text, start: offset, end: offset, next: Token::End };
        lexer.take();
        lexer
    }

    pub fn peek(&self) -> Token<'a> {
        self.next
    }

    /// Where the next token begins.
    pub fn offset(&self) -> usize {
        self.start
    }

    pub fn take(&mut self) -> Token<'a> {
        self.skip_blanks();
        self.start = self.end;
        let following = self.scan();
        std::mem::replace(&mut self.next, following)
    }

    fn skip_blanks(&mut self) {
        loop {
            let skip_past = |ending: &str| {
                self.text[self.end + 2..]
                    .find(ending)
                    .map_or(self.text.len(), |at| self.end + 2 + at + ending.len())
            };
            self.end = match &self.text.as_bytes()[self.end..] {
                [byte, ..] if byte.is_ascii_whitespace() => self.end + 1,
                [b'/', b'/', ..] => skip_past("\n"),
                [b'/', b'*', ..] => skip_past("*/"),
                _ => return,
            };
        }
    }

    fn scan(&mut self) -> Token<'a> {
        let rest = &self.text[self.start..];
        let bytes = rest.as_bytes();
        let (token, length) = match bytes.first() {
            None => (Token::End, 0),
            Some(b'"') => {
                let text = rest[1..].split('"').next().unwrap_or_default();
                (Token::Text(text), (text.len() + 2).min(rest.len()))
            }
            Some(&first) if is_word_byte(first) => {
                let is_decimal = first.is_ascii_digit() && !bytes.get(1).is_some_and(u8::is_ascii_alphabetic);
                let mut length = 1;
                loop {
                    length += match &bytes[length - 1..] {
                        [_, byte, ..] if is_word_byte(*byte) => 1,
                        [_, b':', b':', ..] => 2,
                        [b'e' | b'E', b'+' | b'-', ..] if is_decimal => 1,
                        _ => break,
                    };
                }
                (
                    if first.is_ascii_digit() {
                        Token::Number(&rest[..length])
                    } else {
                        Token::Word(&rest[..length])
                    },
                    length,
                )
            }
            Some(&mark) => (Token::Mark(mark), rest.ceil_char_boundary(1)),
        };
        self.end += length;
        token
    }

    /// Takes this mark if it comes next.
    pub fn eat(&mut self, mark: u8) -> bool {
        let is_next = self.next == Token::Mark(mark);
        if is_next {
            self.take();
        }
        is_next
    }

    pub fn expect(&mut self, mark: u8) -> Result<(), PtxError> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{}`", char::from(mark)))) }
    }

    pub fn word(&mut self) -> Result<&'a str, PtxError> {
        let Token::Word(word) = self.next else { return Err(self.expected("a name")) };
        self.take();
        Ok(word)
    }

    pub fn integer(&mut self) -> Result<i64, PtxError> {
        let is_negative = self.eat(b'-');
        let value = if let Token::Number(digits) = self.next { parse_integer(digits) } else { None };
        let value = value.ok_or_else(|| self.expected("a whole number"))?;
        self.take();
        Ok(if is_negative { value.wrapping_neg() } else { value })
    }

    /// A size or a line number.
    pub fn count(&mut self) -> Result<u32, PtxError> {
        u32::try_from(self.integer()?).map_err(|_| self.expected("a smaller number"))
    }

    /// Items between commas, up to and including the closing mark.
    pub fn list<T>(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<T, PtxError>,
    ) -> Result<Vec<T>, PtxError> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(b',')?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn skip_past(&mut self, mark: u8) {
        while ![Token::Mark(mark), Token::End].contains(&self.take()) {}
    }

    pub fn expected(&self, what: &str) -> PtxError {
        let line = 1 + self.text[..self.start].matches('\n').count();
        let found = &self.text[self.start..self.text.floor_char_boundary(self.end.min(self.start + 40))];
        PtxError(format!("line {line}: expected {what}, found `{found}`"))
    }
}

pub fn parse_integer(digits: &str) -> Option<i64> {
    let digits = digits.trim_end_matches('U');
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
        [b'0', b'b' | b'B', ..] => (&digits[2..], 2),
        [b'0', _, ..] => (digits, 8),
        _ => (digits, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| value as i64)
}
