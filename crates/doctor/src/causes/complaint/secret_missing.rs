//! A Secret that the class or volume names for the driver cannot be read.

use super::Complaint;
use crate::causes::prelude::*;

pub fn explain(_: &World, complaint: &Complaint) -> Option<Fault> {
    let text = complaint.text;
    let is_about_secret = text.has_any(&["error getting secret", "failed to find the secret", "failed to load secret"]);
    let name = text.split_once("secrets \"").filter(|_| is_about_secret)?.1.split('"').next()?;
    let (what, help) = match text.contains("is forbidden") {
        true => ("may not be read by", "give the driver's ServiceAccount `get` on that Secret"),
        false => ("does not exist, and is needed by", "create the Secret in the namespace that the error names"),
    };
    let message = format!("Secret `{name}` {what} {}", complaint.driver);
    let fault = Fault::new("secret-missing", LinkKind::Class, complaint.scope.clone(), message);
    Some(fault.help(help).next(kubectl("describe", &complaint.symptom)))
}
