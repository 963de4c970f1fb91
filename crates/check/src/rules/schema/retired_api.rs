use crate::Rule;
use crate::model::Set;
use crate::schema::{NEWEST, history, served};
use crate::sink::Sink;

pub const RULE: Rule = Rule {
    name: "retired-api",
    about: "An object's API version is not served at this Kubernetes version, which is an error, or is \
            deprecated by Kubernetes or by its CRD, which is a warning.",
    example: "
-apiVersion: storage.k8s.io/v1beta1
+apiVersion: storage.k8s.io/v1
 kind: CSIDriver
 metadata: {name: disk.example.com}
 spec: {attachRequired: false}
",
    check,
};

fn check(set: &Set<'_>, out: &mut Sink<'_>) {
    let version = set.kubernetes().unwrap_or(NEWEST);
    for object in &set.objects {
        let (at, subject) = (&object["apiVersion"], || format!("{} of `{}`", object.kind(), object.api_version()));
        if let Some(since) = history::arrival(object).filter(|&since| version < since) {
            let message = format!("{} needs Kubernetes {since}, not {version}", subject());
            out.error(object, at, &message, "leave the object out, or upgrade the cluster first");
        }
        let Some(retirement) = history::retirement(object).filter(|it| it.deprecated <= version) else {
            continue;
        };
        let help = format!("use {}", retirement.instead);
        match retirement.removed.filter(|&removed| removed <= version) {
            Some(removed) => {
                out.error(object, at, &format!("{} was removed in Kubernetes {removed}", subject()), &help)
            }
            None => out.warning(object, at, &format!("{} is deprecated", subject()), &help),
        }
    }
    for &(object, crd) in &set.verdicts().deprecated {
        let current = served(crd).filter(|version| version["deprecated"].as_bool() != Some(true)).last();
        let help = current.map_or("see its CRD for what replaces it".to_owned(), |version| {
            format!("use {}/{}", object.group(), version["name"].text())
        });
        let message = format!("{} of `{}` is deprecated", object.kind(), object.api_version());
        out.warning(object, &object["apiVersion"], &message, &help);
    }
}
