//! What a storage class may say.

use std::collections::BTreeMap;

use crate::host::filesystem::Filesystem;
use crate::{Kind, Result};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameters {
    pub pool: String,
    pub filesystem: Option<Filesystem>,
    pub thin: bool,
}

impl Parameters {
    pub fn parse(given: &BTreeMap<String, String>) -> Result<Self> {
        let mut parameters = Self { pool: "default".into(), filesystem: None, thin: false };
        for (key, value) in given {
            match key.as_str() {
                "pool" => parameters.pool.clone_from(value),
                "csi.storage.k8s.io/fstype" => parameters.filesystem = Some(Filesystem::parse(value)?),
                "thin" => {
                    let refusal = |_| Kind::Invalid.because(r#"class parameter thin must be "true" or "false""#);
                    parameters.thin = value.parse().map_err(refusal)?;
                }
                _ => {
                    return Err(Kind::Invalid.because(format!(
                        "unknown class parameter {key:?}; the driver takes pool, thin and \
                         csi.storage.k8s.io/fstype"
                    )));
                }
            }
        }
        Ok(parameters)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(pairs: &[(&str, &str)]) -> Result<Parameters> {
        Parameters::parse(&pairs.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect())
    }

    #[test]
    fn volumes_are_thick_unless_a_class_opts_out() {
        assert_eq!(parse(&[]).unwrap(), Parameters { pool: "default".into(), filesystem: None, thin: false });
        assert!(parse(&[("thin", "true")]).unwrap().thin);
    }

    #[test]
    fn mistakes_are_refused() {
        for pair in [("thin", "yes"), ("fsType", "xfs"), ("csi.storage.k8s.io/fstype", "btrfs")] {
            assert_eq!(parse(&[pair]).unwrap_err().kind, Kind::Invalid, "{pair:?}");
        }
    }
}
