//! Changes that suit objects to a site, whatever kind of add-on they came from.

pub(crate) mod egress;
pub(crate) mod images;
pub(crate) mod kubelet;
pub(crate) mod patch;
pub(crate) mod reload;

use crate::RenderedAddon;
use crate::render::Job;

pub(crate) fn to_site(job: &mut Job<'_>, addons: &mut [RenderedAddon]) {
    job.image(images::PROOF_IMAGE);
    for addon in addons.iter_mut() {
        egress::inject(&job.stack.spec, addon);
        addon.objects.iter_mut().for_each(|placed| images::redirect(job, &mut placed.object));
    }
    if !job.stack.is_implied {
        reload::stamp(addons);
    }
}
