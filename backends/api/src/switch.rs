//! The values of an environment variable that turns something on or off.

/// Parses an on/off value in any letter case. Returns `None` for any other text.
pub fn switch(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "on" | "true" | "yes" => Some(true),
        "0" | "off" | "false" | "no" => Some(false),
        _ => None,
    }
}
