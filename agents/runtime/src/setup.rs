//! What a role may use as it prepares its config before a run: the setting, the registered parts, and files.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use greenroom_ontology::Advert;
use greenroom_world::{Name, Problem, Side};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::inference::Inference;
use crate::parts::{Maker, Parts};
use crate::setting::Setting;

/// The one way to a file. It resolves paths, records a hash of what was read, and enforces `--trust`.
///
/// It is for calling: only the platform implements it, and it may gain methods.
pub trait Loader {
    /// Reads the file that the society names in `key`, relative to wherever that key was written.
    fn read(&self, key: &str, name: &str) -> Result<Document, Problem>;

    /// Like [`Loader::read`], for a file that need not be text. Gives what errors should call it, and its bytes.
    fn read_bytes(&self, key: &str, name: &str) -> Result<(String, Vec<u8>), Problem> {
        self.read(key, name).map(|document| (document.source, document.text.into_bytes()))
    }

    /// Reads a file that the file in `key` names, by its `path` from that file's folder.
    fn read_beside(&self, key: &str, name: &str, path: &str) -> Result<Document, Problem> {
        let folder = Path::new(name).parent().unwrap_or(Path::new(""));
        self.read(key, &folder.join(path).to_string_lossy())
    }

    /// Checks the command that the society gives in `key`: that it is trusted, and that its program exists.
    fn command(&self, key: &str, words: &[String]) -> Result<Launch, Problem>;

    /// Whether the run is played from recorded answers. No process is then started, and no connection is opened.
    fn is_replay(&self) -> bool {
        false
    }

    /// Checks that the user has passed `--trust`, without which the society may not do what `key` asks.
    /// `wish` completes "this society wants to".
    fn permit(&self, key: &str, wish: &str) -> Result<(), Problem> {
        Err(Problem::new(format!("this society wants to {wish}"))
            .help("pass --trust if you trust it")
            .at_key(key))
    }

    /// Reads the environment variable that the society names in `key`, which takes `--trust`. Keep its value
    /// out of messages and errors.
    fn secret(&self, key: &str, variable: &str) -> Result<String, Problem> {
        self.permit(key, &format!("read the environment variable `{variable}`"))?;
        Err(Problem::new("there is no environment to read").at_key(key))
    }
}

/// A command that may be started.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Launch {
    /// The program's full path.
    pub program: PathBuf,
    /// Its arguments.
    pub arguments: Vec<String>,
    /// The folder to start it in: that of the file which gave the command.
    pub folder: PathBuf,
}

impl Launch {
    /// A command that has been checked.
    pub fn new(program: PathBuf, arguments: Vec<String>, folder: PathBuf) -> Self {
        Self { program, arguments, folder }
    }
}

/// A text file's contents.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Document {
    /// What to call it in errors.
    pub source: String,
    /// The text, without any byte order mark.
    pub text: String,
}

impl Document {
    /// A document from `source`.
    pub fn new(source: String, text: String) -> Self {
        Self { source, text }
    }
}

/// Given to [`Role::prepare`](crate::Role::prepare).
#[non_exhaustive]
pub struct Setup<'a> {
    /// The map, the rules and the vocabulary.
    pub setting: &'a Arc<Setting>,
    /// The agent's side.
    pub side: Side,
    /// The registered strategies, scorers and the like.
    #[doc(hidden)]
    pub parts: &'a Parts,
    /// The way to files.
    pub loader: &'a dyn Loader,
    /// What the agent offers besides its role. After `prepare`, a group's `offers` key replaces any team roles in this
    /// list, and other offers stay.
    pub offers: Vec<Name>,
    /// What the group's own `offers` key lists.
    pub group_offers: Vec<Name>,
    /// The class that the agent will have if it has a body, where the rules have classes.
    pub class: Option<Name>,
    /// What the agent says of itself to a mediator. It starts as the group's `advert`.
    pub advert: Advert,
    /// The groups of editors whose stories the agent is sent, besides its own editor's.
    pub sources: Vec<Name>,
    /// The names that its keys give as players, each with its key. They are checked once all groups are known.
    #[doc(hidden)]
    pub players: Vec<(&'static str, Name)>,
    /// The defaults that a script declares for its `params`, for the run's records.
    #[doc(hidden)]
    pub default_params: Map<String, Value>,
}

impl<'a> Setup<'a> {
    /// A setup with nothing offered yet.
    #[doc(hidden)]
    pub fn new(setting: &'a Arc<Setting>, side: Side, parts: &'a Parts, loader: &'a dyn Loader) -> Self {
        Self {
            setting,
            side,
            parts,
            loader,
            offers: Vec::new(),
            group_offers: Vec::new(),
            class: None,
            advert: Advert::default(),
            sources: Vec::new(),
            players: Vec::new(),
            default_params: Map::new(),
        }
    }

    /// Has the platform check that each name in `key` is that of a player, or of a group of players.
    pub fn mention_players(&mut self, key: &'static str, names: &[Name]) {
        self.players.extend(names.iter().map(|&name| (key, name)));
    }

    /// The game's own inference, with the one that works for any game for whatever that leaves out.
    pub fn inference(&self) -> Maker<dyn Inference> {
        let own = self.parts.inferences.get(self.setting.game.as_str()).ok().cloned();
        (self.parts.complete_inference)(self.setting, own)
    }
}

/// A field of a config that `prepare` fills in for `new`. Mark it `#[serde(skip)]`.
#[derive(Clone)]
pub struct Prepared<T>(Option<T>);

impl<T> Prepared<T> {
    /// Fills it in.
    pub fn set(&mut self, value: T) {
        self.0 = Some(value);
    }

    /// What `prepare` set.
    ///
    /// # Panics
    /// If the role's `prepare` set nothing.
    pub fn get(&self) -> &T {
        self.0.as_ref().expect("the role's `prepare` must set each `Prepared` field")
    }
}

impl<T> Default for Prepared<T> {
    fn default() -> Self {
        Self(None)
    }
}

/// A config that is read and listed as the keys `K`, and for which `prepare` works out a `P`.
pub struct WithPrepared<K, P> {
    /// The keys.
    pub keys: K,
    /// What `prepare` has made of them.
    pub prepared: Prepared<P>,
}

impl<'de, K: Deserialize<'de>, P> Deserialize<'de> for WithPrepared<K, P> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { keys: K::deserialize(deserializer)?, prepared: Prepared::default() })
    }
}

impl<K: JsonSchema, P> JsonSchema for WithPrepared<K, P> {
    fn schema_name() -> Cow<'static, str> {
        K::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        K::json_schema(generator)
    }
}
