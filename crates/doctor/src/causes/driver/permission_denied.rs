//! A sidecar's log shows the API server refusing it.

use crate::causes::prelude::*;

pub fn explain(part: &Part, role: Role) -> Option<Fault> {
    let container = part.container_for(role);
    let mut lines = part.workload.logs.iter().filter(|line| container.is_none_or(|it| it == line.container));
    let (line, (user, verb, resource)) = lines.find_map(|line| Some((line, refusal(&line.text)?)))?;
    let scope = line.text.split_once("in the namespace \"").and_then(|(_, rest)| rest.split('"').next());
    let scope = scope.map_or_else(|| "-A".to_owned(), |namespace| format!("-n {}", word(namespace)));
    let target = match resource.split_once('/') {
        Some((resource, part)) => format!("{} --subresource {}", word(resource), word(part)),
        None => word(resource),
    };
    let fault = part
        .fault("permission-denied", format!("may not {verb} {resource}"))
        .seen(format!("the log of container `{}` in {}: {}", line.container, line.pod, line.text))
        .help(format!("add that verb to a role that is bound to {user}"))
        .next(format!("kubectl auth can-i {} {target} {scope} --as {}", word(verb), word(user)));
    Some(fault)
}

/// Reads `User "U" cannot V resource "R"`.
fn refusal(text: &str) -> Option<(&str, &str, &str)> {
    let (user, rest) = text.split_once("User \"")?.1.split_once("\" cannot ")?;
    let (verb, rest) = rest.split_once(" resource \"")?;
    Some((user, verb, rest.split('"').next()?))
}
