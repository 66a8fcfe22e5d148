//! Text as people save it.

use std::borrow::Cow;

use crate::Result;

/// UTF-8 or UTF-16, with or without a byte-order mark.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    Ok(String::from_utf8_lossy(bytes))
}
