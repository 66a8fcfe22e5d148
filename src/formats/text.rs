//! Text as people save it.

use std::borrow::Cow;

use crate::{Error, Result};

/// UTF-8 or UTF-16, with or without a byte-order mark, or else Latin-1. Every line ends in `\n` or `\r\n`.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let text = match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
            return Err(Error::new("the text is in UTF-32", "save it as UTF-8"));
        }
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        // Every format that we read starts in ASCII, whose other byte is zero in UTF-16.
        [1..=0x7F, 0, 1..=0xFF, 0, ..] => utf16(bytes, u16::from_le_bytes)?,
        [0, 1..=0x7F, 0, 1..=0xFF, ..] => utf16(bytes, u16::from_be_bytes)?,
        _ => {
            let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
            str::from_utf8(bytes).map_or_else(|_| bytes.iter().copied().map(char::from).collect(), Cow::from)
        }
    };
    Ok(if text.contains('\n') || !text.contains('\r') { text } else { text.replace('\r', "\n").into() })
}

/// [`decode`], with plain spaces for the no-break ones of text that was pasted from a web page. Quoted text stays.
pub(crate) fn decode_toml(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let mut quote = None;
    let plain = |letter: char| {
        match (quote, letter) {
            (None, '\u{a0}') => return ' ',
            (None, '"' | '\'') => quote = Some(letter),
            (Some(open), _) if letter == open || letter == '\n' => quote = None,
            _ => {}
        }
        letter
    };
    decode(bytes).map(|text| if text.contains('\u{a0}') { text.chars().map(plain).collect() } else { text })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, str>> {
    let (pairs, odd) = bytes.as_chunks();
    if !odd.is_empty() {
        return Err(Error::new("the UTF-16 text is cut short", "copy or save the file again"));
    }
    let chars = char::decode_utf16(pairs.iter().copied().map(unit));
    Ok(chars.map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "ROOT Épaule\n{\n";
        let wide = |mark: &str, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
            format!("{mark}{text}").encode_utf16().flat_map(order).collect()
        };
        for bytes in [
            format!("\u{feff}{text}").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.chars().map(|c| c as u8).collect(),
            wide("", u16::to_le_bytes),
            wide("", u16::to_be_bytes),
            wide("\u{feff}", u16::to_le_bytes),
            wide("\u{feff}", u16::to_be_bytes),
        ] {
            assert_eq!(decode(&bytes).unwrap(), text, "{bytes:?}");
        }
    }

    #[test]
    fn half_a_utf16_character_is_refused() {
        assert!(decode(b"\xFF\xFEa\0b").unwrap_err().cause().contains("cut short"));
    }

    #[test]
    fn no_break_spaces_become_plain_except_in_names() {
        let pasted = "# it's\nwalk~=~'a~b.fbx'~".replace('~', "\u{a0}");
        assert_eq!(decode_toml(pasted.as_bytes()).unwrap(), "# it's\nwalk = 'a\u{a0}b.fbx' ");
    }
}
