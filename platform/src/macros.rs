//! Shorthands that spare a plug-in its own dependencies on serde and schemars.

/// Declares a message and its kind.
///
/// ```
/// greenroom::message! { "rumour", struct Rumour { heat: u32 } }
/// ```
#[macro_export]
macro_rules! message {
    ($kind:literal, $(#[$meta:meta])* $visibility:vis struct $name:ident $($shape:tt)+) => {
        $(#[$meta])*
        #[derive(Debug, Clone, $crate::serde::Serialize, $crate::serde::Deserialize)]
        #[serde(crate = "::greenroom::serde")]
        $visibility struct $name $($shape)+

        impl $crate::prelude::Message for $name {
            const KIND: &'static str = $kind;
        }
    };
}

/// Declares the keys of a role, game or mutator, each with its default. The doc comments appear in
/// `greenroom list`. A field marked `#[serde(skip)]` is not a key.
///
/// ```
/// greenroom::config! {
///     /// Passes rumours on.
///     struct GossipConfig {
///         /// The heat of the rumour that it starts with.
///         heat: u32 = 0,
///     }
/// }
/// ```
#[macro_export]
macro_rules! config {
    ($(#[$meta:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_visibility:vis $field:ident: $type:ty = $default:expr),* $(,)?
    }) => {
        #[derive($crate::serde::Serialize, $crate::serde::Deserialize, $crate::schemars::JsonSchema)]
        #[serde(crate = "::greenroom::serde", default)]
        #[schemars(crate = "::greenroom::schemars")]
        $(#[$meta])*
        $visibility struct $name {
            $($(#[$field_meta])* $field_visibility $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}
