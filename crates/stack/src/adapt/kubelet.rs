//! `kubeletDir` for manifests that assume the usual folder.

use dunnage_manifest::{DEFAULT_KUBELET_DIR, Object};

/// Moves host paths, mount paths, arguments and environment together: a driver that sees the kubelet's
/// folder under another path than the kubelet does writes to the node's own disk.
pub(crate) fn move_paths(object: &mut Object, kubelet_dir: &str) {
    let Some(spec) = object.pod_template_mut().and_then(|pod| pod.get_mut("spec")) else { return };
    spec.walk_mut(&mut |node| {
        if node.text().contains(DEFAULT_KUBELET_DIR) {
            node.replace(moved(node.text(), kubelet_dir));
        }
    });
}

fn moved(text: &str, kubelet_dir: &str) -> String {
    let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_' | '.');
    let mut moved = text.to_owned();
    for (start, found) in text.rmatch_indices(DEFAULT_KUBELET_DIR) {
        let end = start + found.len();
        if !text[..start].ends_with(is_in_name) && !text[end..].starts_with(is_in_name) {
            moved.replace_range(start..end, kubelet_dir);
        }
    }
    moved
}
