//! The small shared values: quantities, selectors, versions and redaction.

use dunnage_manifest::{KubernetesVersion, Platform, Selector, quantity, redact};

use crate::value;

#[test]
fn quantities() {
    let sizes = ["64Mi", "1.5Gi", "1G", "1e3", "100m", "1E", "7"].map(quantity::bytes);
    assert_eq!(sizes, [64 << 20, 3 << 29, 1_000_000_000, 1000, 1, 10u64.pow(18), 7].map(Some));
    assert_eq!(["", "Mi", "1MB", "1mi", "-1", "inf", "1e3Mi"].map(quantity::bytes), [None; 7]);
    assert_eq!([0, 1000, 3 << 29, 1 << 63].map(quantity::from_bytes), ["0", "1000", "1536Mi", "8Ei"]);
}

#[test]
fn selectors() {
    let text = "{matchLabels: {a: b}, matchExpressions: [{key: c, operator: NotIn, values: [d, e]}]}";
    let selector: Selector = value(text).decode().unwrap();
    let matches = |labels: &str| {
        let labels = value(labels);
        selector.matches(|key| labels[key].as_str())
    };
    assert_eq!(["{a: b}", "{a: b, c: f}", "{a: b, c: e}", "{}"].map(matches), [true, true, false, false]);
    assert_eq!(selector.to_string(), "a=b,c notin (d,e)");
}

#[test]
fn versions_and_platforms() {
    for text in ["1.34", "v1.34.3", "1.34+", "v1.34.3-eks-1", "v1.34.1+k3s1"] {
        assert_eq!(text.parse(), Ok(KubernetesVersion::v1(34)));
    }
    assert_eq!("OpenShift".parse(), Ok(Platform::OpenShift));
    assert_eq!("k3z".parse::<Platform>().unwrap_err(), "unknown platform; did you mean `k3s`?");
}

#[test]
fn passwords_are_masked() {
    let cases = [
        ("http://me:p@ss@proxy:3128/a@b", "http://me:***@proxy:3128/a@b"),
        ("vers=3,password=hunter2,ro", "vers=3,password=***,ro"),
        ("--client-secret='a b' -v=2", "--client-secret=*** -v=2"),
        ("https://store/x?sv=1&sig=abc", "https://store/x?sv=1&sig=***"),
    ];
    for (text, masked) in cases {
        assert_eq!(redact::text(text), masked);
    }
    for text in ["https://host:6443/api", "image@sha256:00", "--secret-name=creds", "bypass=true"] {
        assert_eq!(redact::text(text), text);
    }
}
