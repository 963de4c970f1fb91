//! The Node service, which the kubelet calls.

use std::path::Path;

use super::Plugin;
use super::arguments::{self, required};
use super::messages::*;
use crate::store::{Publication, Usage};
use crate::{Kind, Result};

impl Plugin {
    pub(super) fn stage(&self, request: NodeStageVolumeRequest) -> Result<Empty> {
        let staging = arguments::path("staging path", &request.staging_target_path)?;
        let (access, _) = arguments::access(request.volume_capability.as_ref())?;
        self.store.stage(&arguments::id(&request.volume_id)?, staging, &access).map(|()| Empty {})
    }

    pub(super) fn unstage(&self, request: VolumeAtPath) -> Result<Empty> {
        let staging = arguments::path("staging path", &request.path)?;
        self.store.unstage(&arguments::id(&request.volume_id)?, staging).map(|()| Empty {})
    }

    pub(super) fn publish(&self, request: NodePublishVolumeRequest) -> Result<Empty> {
        let (access, mode) = arguments::access(request.volume_capability.as_ref())?;
        let publication = Publication {
            staging: arguments::path("staging path", &request.staging_target_path)?,
            target: arguments::path("target path", &request.target_path)?,
            access,
            read_only: request.readonly || mode == Mode::SingleNodeReaderOnly,
            exclusive: mode == Mode::SingleNodeSingleWriter,
        };
        self.store.publish(&arguments::id(&request.volume_id)?, &publication).map(|()| Empty {})
    }

    pub(super) fn unpublish(&self, request: VolumeAtPath) -> Result<Empty> {
        let target = arguments::path("target path", &request.path)?;
        self.store.unpublish(&arguments::id(&request.volume_id)?, target).map(|()| Empty {})
    }

    pub(super) fn statistics(&self, request: VolumeAtPath) -> Result<NodeGetVolumeStatsResponse> {
        let path = Path::new(required("volume path", &request.path)?);
        let report = self.store.inspect(&arguments::id(&request.volume_id)?, path)?;
        let usage = match report.usage {
            Some((bytes, inodes)) => vec![usage(Unit::Bytes, bytes), usage(Unit::Inodes, inodes)],
            None => {
                let total = report.record.map_or(0, |record| record.size);
                vec![usage(Unit::Bytes, Usage { total, used: 0, available: 0 })]
            }
        };
        let abnormal = report.problem.is_some();
        let message = report.problem.unwrap_or_else(|| "the volume is healthy".into());
        Ok(NodeGetVolumeStatsResponse { usage, volume_condition: Some(VolumeCondition { abnormal, message }) })
    }

    pub(super) fn expand_on_node(&self, request: NodeExpandVolumeRequest) -> Result<NodeExpandVolumeResponse> {
        required("volume path", &request.volume_path)?;
        let size = arguments::size(request.capacity_range.as_ref())?;
        let growth = self.store.grow(&arguments::id(&request.volume_id)?, size)?;
        match growth.deferred {
            // On this code the kubelet lets the pod run, and asks again after the next mount.
            Some(reason) => Err(Kind::NotYet.because(format!("the volume grows at its next mount: {reason}"))),
            None => Ok(NodeExpandVolumeResponse { capacity_bytes: growth.size.cast_signed() }),
        }
    }
}

fn usage(unit: Unit, usage: Usage) -> VolumeUsage {
    let [total, used, available] = [usage.total, usage.used, usage.available].map(u64::cast_signed);
    VolumeUsage { available, total, used, unit: unit.into() }
}
