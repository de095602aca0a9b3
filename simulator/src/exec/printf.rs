//! A kernel's `printf`: a format, and arguments that lie one after another, each aligned to its size.

use fish_printf::{Arg, printf_c_locale};

/// Widths and precisions beyond this are cut, so that one call cannot fill the memory.
const MAX_FIELD: usize = 4096;

struct Arguments<'a> {
    bytes: &'a [u8],
    offset: usize,
    taken: u32,
}

impl Arguments<'_> {
    /// Zero past the end.
    fn next(&mut self, size: usize) -> u64 {
        let start = self.offset.next_multiple_of(size);
        (self.offset, self.taken) = (start + size, self.taken + 1);
        let bytes = self.bytes.get(start..self.offset).unwrap_or_default();
        bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
    }
}

/// Gives the text and the number of arguments that it took. `string_at` reads a `%s`.
pub fn format(format: &str, arguments: &[u8], mut string_at: impl FnMut(u64) -> String) -> (String, u32) {
    let mut arguments = Arguments { bytes: arguments, offset: 0, taken: 0 };
    let (mut text, mut rest) = (String::new(), format);
    while let Some((before, after)) = rest.split_once('%') {
        text += before;
        let (options, tail) =
            after.split_at(after.find(|c| !"-+ #0123456789.*hlzjtLv".contains(c)).unwrap_or(after.len()));
        let mut characters = tail.chars();
        let conversion = characters.next();
        rest = characters.as_str();

        // OpenCL's `%v4hlf` has four elements, each of the size that its length says.
        let (fields, vector) = options.split_once('v').unwrap_or((options, ""));
        let count = vector
            .trim_end_matches(['h', 'l'])
            .parse::<usize>()
            .ok()
            .filter(|count| (2..=16).contains(count));
        let fields = resolve_fields(fields, &mut arguments);
        let bits = match options {
            _ if options.contains("hl") => 32,
            _ if options.contains(['l', 'z', 'j', 't']) => 64,
            _ if options.contains("hh") => 8,
            _ if options.contains('h') => 16,
            _ => 32,
        };
        let size = if count.is_some() { bits / 8 } else { (bits / 8).max(4) };
        let whole = count.map_or(1, |count| size * count.next_power_of_two());
        arguments.offset = arguments.offset.next_multiple_of(whole);
        for index in 0..count.unwrap_or(1) {
            let mut integer = || arguments.next(size) << (64 - bits);
            let (conversion, argument) = match conversion {
                Some('d' | 'i') => ('d', Arg::SInt(integer() as i64 >> (64 - bits), 64)),
                Some(base @ ('u' | 'o' | 'x' | 'X')) => (base, Arg::UInt(integer() >> (64 - bits))),
                Some(style @ ('f' | 'F' | 'e' | 'E' | 'g' | 'G' | 'a' | 'A')) => match (count, size) {
                    (Some(_), 4) => (style, Arg::Float(f32::from_bits(arguments.next(4) as u32).into())),
                    _ => (style, Arg::Float(f64::from_bits(arguments.next(8)))),
                },
                Some('c') => ('s', Arg::String(char::from(arguments.next(4) as u8).into())),
                Some('s') => ('s', Arg::String(string_at(arguments.next(8)))),
                Some('p') => match arguments.next(8) {
                    0 => ('s', Arg::Str("(nil)")),
                    address => ('s', Arg::String(format!("{address:#x}"))),
                },
                Some('%') => ('s', Arg::Str("%")),
                _ => {
                    text.extend(["%", options]);
                    text.extend(conversion);
                    break;
                }
            };
            let specification = format!("{}%{fields}{conversion}", if index > 0 { "," } else { "" });
            if printf_c_locale(&mut text, specification.as_str(), &mut [argument]).is_err() {
                text += &specification;
            }
        }
        arguments.offset = arguments.offset.next_multiple_of(whole);
    }
    (text + rest, arguments.taken)
}

/// The flags, width and precision, with each `*` filled in and without the length.
fn resolve_fields(options: &str, arguments: &mut Arguments) -> String {
    let options = options.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let (flags, fields) = options.split_at(options.find(|c| !"-+ #0".contains(c)).unwrap_or(options.len()));
    let (width, precision) =
        fields.split_once('.').map_or((fields, None), |(width, precision)| (width, Some(precision)));
    let mut number = |field: &str| match field {
        "*" => i64::from(arguments.next(4) as i32),
        _ => field.parse().unwrap_or(0),
    };
    let mut resolved = flags.to_owned();
    match number(width).clamp(-(MAX_FIELD as i64), MAX_FIELD as i64) {
        0 => {}
        width => resolved += &width.to_string(),
    }
    if let Some(precision) = precision.map(number).filter(|&precision| precision >= 0) {
        resolved += &format!(".{}", precision.min(MAX_FIELD as i64));
    }
    resolved
}

#[cfg(test)]
mod tests {
    use super::*;

    fn print(text: &str, words: &[u32]) -> String {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        format(text, &bytes, |address| format!("text {address}")).0
    }

    #[test]
    fn arguments_are_aligned_to_their_size() {
        assert_eq!(print("%d %.2f %lld%%", &[-3i32 as u32, 99, 0, 0x3ff8_0000, 1, 1]), "-3 1.50 4294967297%");
    }

    #[test]
    fn flags_widths_and_lengths_follow_c() {
        assert_eq!(
            print("[%-4d][%#06x][%*d][%hhu][%c]", &[7, 0x5c, 3, 1, 0x1ff, 65]),
            "[7   ][0x005c][  1][255][A]"
        );
        assert_eq!(print("[%8s][%p]", &[5, 0, 0, 0]), "[  text 5][(nil)]");
    }

    #[test]
    fn a_faulty_format_is_bounded_and_stays_text() {
        assert_eq!(print("%999999999d", &[1]).len(), MAX_FIELD);
        assert_eq!(print("%n %y %", &[]), "%n %y %");
    }
}
