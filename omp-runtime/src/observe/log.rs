//! `OMP_INFO`: a line for each event.

use super::event::{Event, Kind, ObservedArray};
use crate::warning;

pub(super) fn write(Event { cause, device, kind }: &Event) {
    let counted =
        |verb: &str, ObservedArray { name, bytes, .. }: &ObservedArray, references: &usize| {
            let count = match device.is_host() {
                true => "used in place".into(),
                false => format!("reference count {references}"),
            };
            format!("{verb} {name} on {device}: {bytes} bytes, {count}")
        };
    let text = match kind {
        Kind::Mapped { array, references } => counted("map", array, references),
        Kind::Unmapped { array, references } => counted("unmap", array, references),
        Kind::Found { array, references } => counted("find", array, references),
        Kind::Copied { array: ObservedArray { name, bytes, .. }, direction, .. } => {
            format!("copy {name} {direction} {device}: {bytes} bytes")
        }
        Kind::Compiled { is_embedded: true, .. } => {
            format!("load the embedded image of the {} for {device}", cause.construct)
        }
        Kind::Compiled { .. } => format!("compile the {} for {device}", cause.construct),
        Kind::Launching { iterations } => {
            format!("launch the {} on {device}: {iterations} iterations", cause.construct)
        }
        Kind::FellBack { reason } => format!("fall back to the host: {reason}"),
        Kind::Ran { .. } => return,
    };
    warning::print(&format!("omp: info: {}: {text}\n", cause.place));
}
