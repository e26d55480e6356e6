//! The pause that a server asks for, as in `Retry-After`.

use std::time::{Duration, SystemTime};

const MAX_PAUSE: Duration = Duration::from_secs(3600);

/// A header gives a pause as a number of seconds, or as a date.
pub(crate) fn parse_pause(value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.parse() {
        return pause_of_seconds(seconds);
    }
    let until = httpdate::parse_http_date(value).ok()?;
    Some(until.duration_since(SystemTime::now()).unwrap_or_default().min(MAX_PAUSE))
}

pub(crate) fn pause_of_seconds(seconds: f64) -> Option<Duration> {
    if seconds > MAX_PAUSE.as_secs_f64() {
        return Some(MAX_PAUSE);
    }
    Duration::try_from_secs_f64(seconds).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_seconds_or_a_date_and_nonsense_is_none() {
        assert_eq!(parse_pause("1.5"), Some(Duration::from_millis(1500)));
        assert_eq!(parse_pause("1e99"), Some(MAX_PAUSE));
        assert_eq!(parse_pause("Fri, 31 Dec 9999 23:59:59 GMT"), Some(MAX_PAUSE));
        assert_eq!(parse_pause("Sun, 06 Nov 1994 08:49:37 GMT"), Some(Duration::ZERO));
        for nonsense in ["-1", "soon", "NaN"] {
            assert_eq!(parse_pause(nonsense), None);
        }
    }
}
