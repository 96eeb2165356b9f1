//! Maps an array for a region, a `Mapped` or a `Resident`, or leaves it on the host if it must.

use super::present_table::{EntryReference, Stranded};
use super::{ArrayName, HostSlice, MapType, coherence};
use crate::device::{Device, OpenDevice};
use crate::error::{Error, Result};
use crate::observe::{self, EventKind, ObservedArray};
use crate::runtime::Runtime;
use crate::warning::warn_once;

/// Where a mapped array is kept.
pub(super) enum Residence {
    /// There is no device, or nothing to put on it.
    Host,
    /// The device had no room, so each loop maps what it uses or falls back.
    Stranded {
        _listed: Stranded,
    },
    Device(EntryReference),
}

impl Residence {
    /// Applies the entry half of a `map` clause.
    pub(super) fn enter(
        device: Device,
        name: ArrayName,
        map_type: MapType,
        always: bool,
        slice: HostSlice<'_>,
    ) -> Result<Self> {
        let Some(offload) = device.offload().filter(|_| !slice.extent().is_empty()) else {
            observe::emit(device, || EventKind::Mapped {
                array: ObservedArray::whole(name, slice.extent()),
                references: 0,
            });
            return Ok(Self::Host);
        };
        match offload.open() {
            Ok(open) => Self::enter_open(open, name, map_type, always, slice),
            Err(error) if Runtime::get()?.may_fall_back() => {
                warn_once(device, format_args!("{error}; using the host instead"));
                Ok(Self::Host)
            }
            Err(error) => Err(error),
        }
    }

    fn enter_open(
        open: &'static OpenDevice,
        name: ArrayName,
        map_type: MapType,
        always: bool,
        slice: HostSlice<'_>,
    ) -> Result<Self> {
        let (device, extent) = (open.device, slice.extent());
        let stranded = || Self::Stranded { _listed: Stranded::new(&open.table, extent) };
        loop {
            if let Some(reference) = EntryReference::existing(open, name, extent)? {
                if always && map_type.copies_in() {
                    let upload = coherence::overwrite_entry(&reference.entry, slice);
                    upload.map_err(|error| error.while_mapping(name, device))?;
                }
                return Ok(Self::Device(reference));
            }
            // The device had no room for it before, and an outer mapping expects it on the host.
            if open.table.is_stranded(extent) {
                return Ok(stranded());
            }
            if map_type == MapType::Present {
                return Err(Error::NotPresent { name, device });
            }
            let created = EntryReference::create(open, name, slice, map_type);
            match created.map_err(|error| error.while_mapping(name, device)) {
                Ok(Some(reference)) => return Ok(Self::Device(reference)),
                Ok(None) => {}
                Err(error) if error.is_device_failure() && Runtime::get()?.may_fall_back() => {
                    warn_once((device, name), format_args!("{error}; it stays on the host"));
                    return Ok(stranded());
                }
                Err(error) => return Err(error),
            }
        }
    }

    pub(super) fn reference(&self) -> Option<&EntryReference> {
        match self {
            Self::Device(reference) => Some(reference),
            Self::Host | Self::Stranded { .. } => None,
        }
    }
}
