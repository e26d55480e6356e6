//! The replay file while it is being written.
//!
//! A finished replay has one line for each stretch of up to 100 ticks, however fast the run was played. But a
//! stretch may take any length of real time, and a run that is killed must not lose it. So a slow stretch is appended
//! in pieces, each a sound line, while its whole line goes to a draft that replaces the file when the run ends.

use std::io::{self, Write};
use std::path::PathBuf;

use flate2::Compression;
use flate2::write::GzEncoder;
use greenroom_config::Error;

use super::encoder::{Offsets, StretchEncoder};
use crate::records::{Draft, Stream};

pub(super) struct ReplayFile {
    stream: Stream,
    /// The file as it would be with no stretch in pieces. `None` until a stretch is.
    draft: Option<Draft>,
    /// How much of the present stretch has been written in pieces.
    saved: Offsets,
}

impl ReplayFile {
    pub(super) fn create(path: PathBuf) -> Result<Self, Error> {
        Ok(Self { stream: Stream::create(path)?, draft: None, saved: Offsets::default() })
    }

    /// Adds a line between stretches.
    pub(super) fn add_line(&mut self, line: &str) -> Result<(), Error> {
        let compressed = self.compress(line)?;
        self.stream.append(&compressed)?;
        self.stream.flush()?;
        match &mut self.draft {
            Some(draft) => draft.append(&compressed),
            None => Ok(()),
        }
    }

    /// Writes what the present stretch has gained since its last piece.
    pub(super) fn save_piece(&mut self, encoder: &StretchEncoder) -> Result<(), Error> {
        if encoder.offsets() == self.saved {
            return Ok(());
        }
        let whole_bytes = self.stream.length();
        let compressed = self.compress(&encoder.line_since(self.saved))?;
        self.saved = encoder.offsets();
        self.stream.append(&compressed)?;
        self.stream.flush()?;
        if self.draft.is_none() {
            let mut draft = Draft::of(self.stream.path())?;
            draft.copy_start(whole_bytes)?;
            self.draft = Some(draft);
        }
        Ok(())
    }

    /// Writes the rest of the present stretch, and starts a new one.
    pub(super) fn end_stretch(&mut self, encoder: &mut StretchEncoder) -> Result<(), Error> {
        let whole = encoder.line_since(Offsets::default());
        let written = if self.saved == Offsets::default() {
            self.add_line(&whole)
        } else {
            self.save_piece(encoder).and_then(|()| self.add_to_draft(&whole))
        };
        encoder.clear();
        self.saved = Offsets::default();
        written
    }

    /// Puts the draft, if there is one, in the file's place.
    pub(super) fn finish(&mut self) -> Result<(), Error> {
        match self.draft.take() {
            Some(draft) => draft.publish(),
            None => Ok(()),
        }
    }

    fn add_to_draft(&mut self, line: &str) -> Result<(), Error> {
        let compressed = self.compress(line)?;
        match &mut self.draft {
            Some(draft) => draft.append(&compressed),
            None => Ok(()),
        }
    }

    fn compress(&self, line: &str) -> Result<Vec<u8>, Error> {
        gzip_line(line).map_err(Error::writing(self.stream.path()))
    }
}

/// Each line is a gzip member of its own, so that whatever was written whole can be read.
fn gzip_line(line: &str) -> io::Result<Vec<u8>> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(line.as_bytes())?;
    gzip.write_all(b"\n")?;
    gzip.finish()
}
