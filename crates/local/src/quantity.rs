//! Sizes as Kubernetes writes them.

pub const MIB: u64 = 1 << 20;

const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];

/// Reads a quantity as bytes, rounding up. Negative ones, and those past `i64::MAX`, are `None`.
pub fn parse(text: &str) -> Option<u64> {
    let text = text.strip_prefix('+').unwrap_or(text);
    let (number, suffix) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u128 = format!("{whole}{fraction}").parse().ok()?;
    let (multiplier, exponent) = scale(suffix)?;
    let exponent = exponent.checked_sub(fraction.len().try_into().ok()?)?;
    let (value, power) = (digits.checked_mul(multiplier)?, 10u128.checked_pow(exponent.unsigned_abs())?);
    let bytes = if exponent < 0 { value.div_ceil(power) } else { value.checked_mul(power)? };
    i64::try_from(bytes).ok().map(i64::unsigned_abs)
}

/// A suffix as a multiplier and a power of ten.
fn scale(suffix: &str) -> Option<(u128, i32)> {
    if let Some(index) = BINARY.iter().position(|unit| *unit == suffix) {
        Some((1 << (10 * (index + 1)), 0))
    } else if let Some(index) = DECIMAL.iter().position(|unit| *unit == suffix) {
        Some((1, 3 * index as i32 - 9))
    } else {
        Some((1, suffix.strip_prefix(['e', 'E'])?.parse().ok()?))
    }
}

/// Writes bytes exactly, in the largest binary unit that divides them.
pub fn format(bytes: u64) -> String {
    match bytes.trailing_zeros() as usize / 10 {
        steps if steps == 0 || bytes == 0 => bytes.to_string(),
        steps => format!("{}{}", bytes >> (10 * steps), BINARY[steps - 1]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_notation() {
        let cases = [
            ("0", 0),
            ("64Mi", 64 * MIB),
            ("1.5Gi", 1536 * MIB),
            ("+2G", 2_000_000_000),
            ("1E", 10u64.pow(18)),
            ("12e6", 12_000_000),
            ("1E3", 1000),
            (".5k", 500),
            ("1288490188800m", 1_288_490_189),
        ];
        for (text, bytes) in cases {
            assert_eq!(parse(text), Some(bytes), "{text}");
        }
    }

    #[test]
    fn refuses_what_is_no_size() {
        for text in ["", "Mi", "-1", "1.2.3", "1 Gi", "1GB", "8Ei", "1e99", "1e-2147483648", "١"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    #[test]
    fn writes_what_it_reads() {
        for text in ["0", "1000", "1Ki", "1025Mi", "3Ti", "7Ei"] {
            assert_eq!(parse(text).map(format).as_deref(), Some(text));
        }
    }
}
