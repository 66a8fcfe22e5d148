//! Checks JSON and finds where its values are, without reading them.
//!
//! A clip library's JSON is megabytes of short tokens, and skipping those with `serde_json` would be half of a graft.

use std::ops::Range;

/// Objects and arrays inside one another.
pub(super) const DEEPEST: usize = 256;

/// Each method starts at a token, and ends after the white space that follows. `None` means that it is not JSON.
pub(super) struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut scanner = Self { bytes: text.as_bytes(), at: 0 };
        scanner.space();
        scanner
    }

    pub fn is_done(&self) -> bool {
        self.at == self.bytes.len()
    }

    /// The next byte, or 0 at the end.
    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.bytes.get(self.at).copied().unwrap_or(0)
    }

    /// Passes a value, and returns its place.
    pub fn span(&mut self) -> Option<Range<usize>> {
        let start = self.at;
        self.value(DEEPEST)?;
        Some(start..start + self.bytes[start..self.at].trim_ascii_end().len())
    }

    /// Passes an array. `item` must pass one value.
    #[inline(always)]
    pub fn array(&mut self, item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.sequence(*b"[]", item)
    }

    /// Passes an object. `member` gets the place of a key, quotes included, and must pass its value.
    #[inline(always)]
    pub fn object(&mut self, mut member: impl FnMut(&mut Self, Range<usize>) -> Option<()>) -> Option<()> {
        self.sequence(*b"{}", |scanner| {
            let key = scanner.string()?;
            scanner.token(b':').then_some(())?;
            member(scanner, key)
        })
    }

    #[inline(always)]
    fn sequence(
        &mut self,
        [open, close]: [u8; 2],
        mut one: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        self.token(open).then_some(())?;
        if self.token(close) {
            return Some(());
        }
        loop {
            one(self)?;
            if !self.token(b',') {
                return self.token(close).then_some(());
            }
        }
    }

    #[inline(always)]
    fn value(&mut self, room: usize) -> Option<()> {
        match self.peek() {
            b'"' => self.string().map(drop),
            b'{' | b'[' => self.nested(room.checked_sub(1)?),
            b'-' | b'0'..=b'9' => self.number(),
            _ => {
                let rest = &self.bytes[self.at..];
                self.at +=
                    ["true", "false", "null"].iter().find(|word| rest.starts_with(word.as_bytes()))?.len();
                self.space();
                Some(())
            }
        }
    }

    fn nested(&mut self, room: usize) -> Option<()> {
        // A copy stays in registers.
        let mut inner = Self { ..*self };
        if inner.peek() == b'{' {
            inner.object(|inner, _| inner.value(room))?;
        } else {
            inner.array(|inner| inner.value(room))?;
        }
        self.at = inner.at;
        Some(())
    }

    #[inline(always)]
    fn string(&mut self) -> Option<Range<usize>> {
        let start = self.at;
        self.eat(b'"').then_some(())?;
        loop {
            self.plain_letters();
            if self.eat(b'"') {
                let end = self.at;
                self.space();
                return Some(start..end);
            }
            self.at += match self.bytes[self.at..] {
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(u8::is_ascii_hexdigit) => 6,
                [b'\\', ..] => return None,
                [b' '..=u8::MAX, ..] => 1,
                _ => return None,
            };
        }
    }

    /// Passes bytes that are no quote, backslash or control character, eight at a time.
    #[inline(always)]
    fn plain_letters(&mut self) {
        let each = |byte: u8| u64::from_le_bytes([byte; 8]);
        // The top bit of the first byte of `word` that is under `limit`, and perhaps of later ones.
        let under = |word: u64, limit: u8| word.wrapping_sub(each(limit)) & !word & each(0x80);
        while let Some(&eight) = self.bytes[self.at..].first_chunk() {
            let word = u64::from_le_bytes(eight);
            let stops = under(word, b' ') | under(word ^ each(b'"'), 1) | under(word ^ each(b'\\'), 1);
            if stops != 0 {
                return self.at += stops.trailing_zeros() as usize / 8;
            }
            self.at += 8;
        }
    }

    #[inline(always)]
    fn number(&mut self) -> Option<()> {
        self.eat(b'-');
        if !self.eat(b'0') {
            self.digits()?;
        }
        if self.eat(b'.') {
            self.digits()?;
        }
        if self.eat(b'e') || self.eat(b'E') {
            self.at += usize::from(matches!(self.peek(), b'+' | b'-'));
            self.digits()?;
        }
        self.space();
        Some(())
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<()> {
        let start = self.at;
        while self.peek().is_ascii_digit() {
            self.at += 1;
        }
        (self.at > start).then_some(())
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        if self.peek() != byte {
            return false;
        }
        self.at += 1;
        true
    }

    #[inline(always)]
    fn token(&mut self, byte: u8) -> bool {
        let found = self.eat(byte);
        if found {
            self.space();
        }
        found
    }

    #[inline(always)]
    fn space(&mut self) {
        while self.peek() <= b' ' && matches!(self.peek(), b' ' | b'\n' | b'\r' | b'\t') {
            self.at += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str =
        r#" { "a" : [0, -1.5e+3, 20E2, true, false, null, [], {}], "a long näme\n\u00e9\"" : {"b":""} } "#;

    fn accepts(text: &str) -> bool {
        let mut scanner = Scanner::new(text);
        scanner.span().is_some() && scanner.is_done()
    }

    #[test]
    fn it_agrees_with_serde_on_every_change_of_one_character() {
        assert_eq!(Scanner::new(SAMPLE).span(), Some(1..SAMPLE.len() - 1));
        for (at, old) in SAMPLE.char_indices() {
            let (before, after) = (&SAMPLE[..at], &SAMPLE[at + old.len_utf8()..]);
            let changed = ('\0'..='\u{ff}').flat_map(|new| [format!("{new}"), format!("{new}{old}")]);
            let texts = changed.chain([String::new()]).map(|middle| format!("{before}{middle}{after}"));
            for text in texts.chain([before.to_owned()]) {
                assert_eq!(
                    accepts(&text),
                    serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok(),
                    "{text:?}"
                );
            }
        }
    }

    #[test]
    fn deep_nesting_is_refused_and_does_not_overflow_the_stack() {
        let nest = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
        assert!(accepts(&nest(DEEPEST)) && !accepts(&nest(DEEPEST + 1)) && !accepts(&nest(1_000_000)));
    }
}
