//! PNG images: [rows, columns] for grey, and otherwise [rows, columns, channels].

use std::io::Cursor;

use png::{BitDepth, Decoder, Transformations};
use warpschool_judge::Data;

pub(super) fn read(bytes: &[u8], choices: &[&str]) -> Result<Data, String> {
    let damaged =
        |error: png::DecodingError| format!("it is damaged, or no PNG image ({error}); save it again as one");
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let ((columns, rows), (colour, depth)) = (reader.info().size(), reader.output_color_type());
    let is_grey = colour.samples() < 3;
    let channels: usize = match choices.join("#").to_lowercase().as_str() {
        "" if is_grey => 1,
        "grey" | "gray" => 1,
        "" | "rgb" => 3,
        "rgba" => 4,
        other => return Err(format!("an image has no `#{other}`; choose `#grey`, `#rgb` or `#rgba`")),
    };
    let mut shape = vec![u64::from(rows), u64::from(columns)];
    shape.extend((channels > 1).then_some(channels as u64));
    let mut values = Vec::with_capacity(super::count(&shape)?);

    let mut decoded = vec![0; reader.output_buffer_size().unwrap_or_default()];
    let frame = reader.next_frame(&mut decoded).map_err(damaged)?;
    if (frame.width, frame.height) != (columns, rows) {
        return Err("it is an animation; save one frame as an image".into());
    }
    let (width, unit) = if depth == BitDepth::Sixteen { (2, 65_535.0) } else { (1, 255.0) };
    for pixel in decoded.chunks_exact(width * colour.samples()) {
        let sample = |index: usize| {
            let bytes = pixel.get(index * width..(index + 1) * width);
            bytes.map_or(unit, |bytes| bytes.iter().fold(0.0, |sum, &byte| sum * 256.0 + f64::from(byte)))
        };
        let rgba @ [red, green, blue, _] = if is_grey { [0, 0, 0, 1] } else { [0, 1, 2, 3] }.map(sample);
        match channels {
            1 => values.push((0.299 * red + 0.587 * green + 0.114 * blue).round()),
            _ => values.extend(&rgba[..channels]),
        }
    }
    Ok(Data { shape, values, unit })
}
