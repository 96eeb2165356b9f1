//! `OMP_INFO`: a line for each event.

use super::event::{Event, EventKind, ObservedArray};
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
        EventKind::Mapped { array, references } => counted("map", array, references),
        EventKind::Unmapped { array, references } => counted("unmap", array, references),
        EventKind::Found { array, references } => counted("find", array, references),
        EventKind::Copied { array: ObservedArray { name, bytes, .. }, direction, .. } => {
            format!("copy {name} {direction} {device}: {bytes} bytes")
        }
        EventKind::Compiled { is_embedded: true, .. } => {
            format!("load the embedded image of the {} for {device}", cause.construct)
        }
        EventKind::Compiled { .. } => format!("compile the {} for {device}", cause.construct),
        EventKind::PassedOverImages { reason } => {
            format!("use no embedded image on {device}: {reason}")
        }
        EventKind::Launching { iterations } => {
            format!("launch the {} on {device}: {iterations} iterations", cause.construct)
        }
        EventKind::FellBack { reason } => format!("fall back to the host: {reason}"),
        EventKind::HostCode { text } => format!("the {} {text}", cause.construct),
        EventKind::Ran { .. } => return,
    };
    warning::print(&format!("omp: info: {}: {text}\n", cause.place));
}
