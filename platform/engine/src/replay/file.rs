//! The replay file while it is being written.
//!
//! A finished replay has one line for each stretch, however fast the run was played. But a stretch may take
//! any length of real time, and a run that is killed must not lose it. So a slow stretch is appended in pieces,
//! each a sound line, while its whole line goes to a draft that replaces the file when the run ends.

use std::io::Write;
use std::path::PathBuf;

use flate2::Compression;
use flate2::write::GzEncoder;
use greenroom_config::Error;

use super::reel::{Mark, Reel};
use crate::records::{Draft, Stream};

pub(super) struct ReplayFile {
    stream: Stream,
    /// The file as it would be with no stretch in pieces. `None` until a stretch is.
    draft: Option<Draft>,
    /// How much of the present stretch has been written in pieces.
    saved: Mark,
}

impl ReplayFile {
    pub(super) fn create(path: PathBuf) -> Result<Self, Error> {
        Ok(Self { stream: Stream::create(path)?, draft: None, saved: Mark::default() })
    }

    /// Adds a line between stretches.
    pub(super) fn add_line(&mut self, line: &str) -> Result<(), Error> {
        let packed = self.pack(line)?;
        self.stream.append(&packed)?;
        self.stream.flush()?;
        self.draft.as_mut().map_or(Ok(()), |draft| draft.append(&packed))
    }

    /// Writes what the present stretch has gained since its last piece.
    pub(super) fn save_piece(&mut self, reel: &Reel) -> Result<(), Error> {
        if reel.mark() == self.saved {
            return Ok(());
        }
        let whole_bytes = self.stream.length();
        let packed = self.pack(&reel.line_since(self.saved))?;
        self.saved = reel.mark();
        self.stream.append(&packed)?;
        self.stream.flush()?;
        if self.draft.is_none() {
            let mut draft = Draft::of(self.stream.path())?;
            draft.copy_start(whole_bytes)?;
            self.draft = Some(draft);
        }
        Ok(())
    }

    pub(super) fn end_stretch(&mut self, reel: &mut Reel) -> Result<(), Error> {
        let whole = reel.line_since(Mark::default());
        let written = if self.saved == Mark::default() {
            self.add_line(&whole)
        } else {
            self.save_piece(reel).and_then(|()| self.add_to_draft(&whole))
        };
        reel.clear();
        self.saved = Mark::default();
        written
    }

    /// Puts the draft, if there is one, in the file's place.
    pub(super) fn finish(&mut self) -> Result<(), Error> {
        self.draft.take().map_or(Ok(()), Draft::publish)
    }

    fn add_to_draft(&mut self, line: &str) -> Result<(), Error> {
        let packed = self.pack(line)?;
        self.draft.as_mut().map_or(Ok(()), |draft| draft.append(&packed))
    }

    /// Each line is a gzip member of its own, so that whatever was written whole can be read.
    fn pack(&self, line: &str) -> Result<Vec<u8>, Error> {
        let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
        let packed = packer.write_all(line.as_bytes()).and_then(|()| packer.write_all(b"\n"));
        packed.and_then(|()| packer.finish()).map_err(Error::writing(self.stream.path()))
    }
}
