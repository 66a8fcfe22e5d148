//! Notices a file that is cut short. ufbx takes one that ends between two elements for a smaller scene.

/// Whether the top-level elements lead to the record that ends them.
pub(super) fn binary(bytes: &[u8]) -> bool {
    const HEADER_BYTES: usize = 27;
    let number = |at: usize, width: usize| {
        let digits = bytes.get(at..)?.get(..width)?.iter().rev();
        Some(digits.fold(0_u64, |sum, &digit| sum << 8 | u64::from(digit)))
    };
    let Some(version) = number(HEADER_BYTES - 4, 4) else { return false };
    // Older files, and big-endian ones, are laid out in other ways.
    if !(6000..10_000).contains(&version) {
        return true;
    }
    let mut at = HEADER_BYTES;
    loop {
        match number(at, if version >= 7500 { 8 } else { 4 }) {
            None => return false,
            Some(end) if end <= at as u64 => return true,
            Some(end) => at = usize::try_from(end).unwrap_or(usize::MAX),
        }
    }
}

/// Whether every brace is closed, and the objects are followed by the connections that give them meaning.
pub(super) fn ascii(text: &str) -> bool {
    let (mut depth, mut closed_all, mut needed) = (0_i64, false, true);
    for line in text.lines() {
        if depth == 0 {
            let section = line.trim_start().split(':').next();
            // Before version 6 there are no connections, and the models stand at the top level.
            needed &= !matches!(section, Some("Connections" | "Model"));
            closed_all &= section != Some("Connections");
        }
        let mut quoted = false;
        for byte in line.bytes() {
            match byte {
                b'"' => quoted = !quoted,
                b';' if !quoted => break,
                b'{' if !quoted => (depth, closed_all) = (depth + 1, false),
                b'}' if !quoted => (depth, closed_all) = (depth - 1, depth <= 1),
                _ => {}
            }
        }
    }
    closed_all && !needed
}
