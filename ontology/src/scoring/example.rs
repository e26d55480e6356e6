//! A provider in a situation, as the named features that the classifiers learn from.

use super::Circumstances;
use crate::team::{Advert, Provider};

// The features that the mediator adds. No key of a file can have one of these names by mistake.
pub(super) const PROVIDER: &str = "@provider";
pub(super) const REQUEST: &str = "@request";
const DISTANCE: &str = "@distance";
pub(super) const PARTNERS: &str = "@partners";

/// The upper end of each band of distance in metres, with its name. Each is twice the last, so that they suit a map
/// of any size.
const DISTANCE_BANDS: [(f64, &str); 8] = [
    (10.0, "under 10 m"),
    (20.0, "10 to 20 m"),
    (40.0, "20 to 40 m"),
    (80.0, "40 to 80 m"),
    (160.0, "80 to 160 m"),
    (320.0, "160 to 320 m"),
    (640.0, "320 to 640 m"),
    (1280.0, "640 to 1280 m"),
];
const FARTHEST_BAND: &str = "over 1280 m";
/// A larger team is so seldom seen twice that its record would teach nothing.
const MAX_PARTNERS: usize = 4;

/// One provider of a role, with what is known of the situation in which it is asked.
#[derive(Debug, Clone, Copy)]
pub struct Example<'a> {
    /// Who it is.
    pub name: &'a str,
    /// What it says of itself.
    pub advert: &'a Advert,
    /// The kind of request, where there are several.
    pub request: Option<&'a str>,
    /// How far it is from the request's place.
    pub metres: Option<f64>,
    /// The team that it serves in, as [`Example::partnership`] names it.
    pub partners: Option<&'a str>,
}

impl<'a> Example<'a> {
    /// A provider in no particular situation.
    pub fn new(name: &'a str, advert: &'a Advert) -> Self {
        Self { name, advert, request: None, metres: None, partners: None }
    }

    /// A provider that is considered for a request, before its partners are known.
    pub(crate) fn of(provider: &Provider<'a>, request: &'a str, circumstances: &Circumstances) -> Self {
        Self {
            request: circumstances.has_other_requests.then_some(request),
            metres: provider.trip.map(|trip| trip.metres),
            ..Self::new(provider.name, provider.advert)
        }
    }

    /// One name for a set of members, such as `ada + bo`. A lone member and a large team have none.
    pub fn partnership(members: impl IntoIterator<Item = &'a str>) -> Option<String> {
        let mut names: Vec<&str> = members.into_iter().collect();
        names.sort_unstable();
        (2..=MAX_PARTNERS).contains(&names.len()).then(|| names.join(" + "))
    }

    /// Each feature's name and value. The provider's name comes first, since that feature's counts are its own record.
    pub(super) fn features(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let added = [
            Some((PROVIDER, self.name)),
            self.request.map(|request| (REQUEST, request)),
            self.metres.map(|metres| (DISTANCE, distance_band(metres))),
            self.partners.map(|partners| (PARTNERS, partners)),
        ];
        let advertised = self.advert.features.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        added.into_iter().flatten().chain(advertised)
    }
}

fn distance_band(metres: f64) -> &'static str {
    DISTANCE_BANDS.iter().find(|(upper_end, _)| metres < *upper_end).map_or(FARTHEST_BAND, |(_, name)| name)
}
