//! Secrets Store has no provider of the name that a SecretProviderClass gives.

use super::Complaint;
use crate::causes::prelude::*;

pub fn explain(_: &World, complaint: &Complaint) -> Option<Fault> {
    let (_, rest) = complaint.text.split_once("error connecting to provider \"")?;
    let provider = rest.split('"').next().filter(|_| rest.contains("provider not found"))?;
    let message = format!("the Secrets Store provider `{provider}` does not run on the pod's node");
    let fault = Fault::new("provider-missing", LinkKind::Driver, CsiDriver::id_of(complaint.driver), message)
        .help("install that provider's DaemonSet, with the same tolerations and providers folder as the driver")
        .next("kubectl get daemonsets -A");
    Some(fault)
}
