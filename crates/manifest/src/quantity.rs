//! Kubernetes quantities, such as `64Mi`.

const BINARY_UNITS: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_UNITS: [(&str, i32); 9] =
    [("n", -9), ("u", -6), ("m", -3), ("k", 3), ("M", 6), ("G", 9), ("T", 12), ("P", 15), ("E", 18)];

/// The value of a quantity, to the precision of a float.
pub fn parse(text: &str) -> Option<f64> {
    let binary = BINARY_UNITS.iter().zip(1..).map(|(unit, power)| (*unit, 1024f64.powi(power)));
    let decimal = DECIMAL_UNITS.iter().map(|&(unit, power)| (unit, 10f64.powi(power)));
    let scaled = binary.chain(decimal).find_map(|(unit, factor)| Some((text.strip_suffix(unit)?, factor)));
    let (number, factor) = scaled.unwrap_or((text, 1.0));
    if scaled.is_some() && number.contains(['e', 'E']) {
        return None;
    }
    number.parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number * factor)
}

/// A size in whole bytes, rounded up as Kubernetes does.
pub fn bytes(text: &str) -> Option<u64> {
    parse(text).filter(|value| *value >= 0.0).map(|value| value.ceil() as u64)
}

/// The exact size in the largest binary unit that divides it.
pub fn from_bytes(bytes: u64) -> String {
    let power = if bytes == 0 { 0 } else { bytes.trailing_zeros() as usize / 10 };
    let unit = power.checked_sub(1).map_or("", |index| BINARY_UNITS[index]);
    format!("{}{unit}", bytes >> (10 * power))
}
