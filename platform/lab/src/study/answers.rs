//! The recorded answers of a study's runs. The database holds them, so that they pass through shards and a cluster,
//! and each run's are written out as a folder that `--answers` takes.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use greenroom_config::Error;
use greenroom_engine::records::{FORMAT, SETTINGS_FILE};
use greenroom_engine::run::{ANSWERS, ANSWERS_FILE};
use greenroom_world::Problem;
use serde_json::json;

use super::Study;
use super::errors::cannot_write;
use super::folder::Folder;
use super::kept::KeptTable;
use super::plan::Job;
use super::store::Store;

/// The folder of one run's answers within a study's. Conditions are numbered from 1, in the order of `results.csv`.
pub(super) fn folder_of(study_folder: &Path, (condition, seed): Job) -> PathBuf {
    study_folder.join(ANSWERS).join(format!("condition-{}-seed-{seed}", condition + 1))
}

/// A run's answers as the database holds them: no columns, and the file's text in place of the rows.
pub(super) fn read_from_run(folder: &Path) -> Result<KeptTable, Error> {
    let path = folder.join(ANSWERS_FILE);
    let rows = match fs::read_to_string(&path) {
        Ok(text) => text,
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        Err(error) => return Err(Problem::new(format!("cannot read `{}`: {error}", path.display())).into()),
    };
    Ok(KeptTable { columns: Vec::new(), rows })
}

/// Writes a folder for each run that has answers, failed runs included.
pub(super) fn write_folders(study: &Study, store: &Store, folder: &Folder) -> Result<(), Error> {
    store.each_kept_text(ANSWERS, |job @ (_, seed), text| {
        let path = folder_of(&folder.path, job);
        let digest = store.get(job)?.and_then(|run| run.digest);
        let settings =
            json!({ "format": FORMAT, "version": study.provenance.version, "seed": seed, "digest": digest });
        let written = fs::create_dir_all(&path)
            .and_then(|()| fs::write(path.join(SETTINGS_FILE), format!("{settings:#}\n")))
            .and_then(|()| fs::write(path.join(ANSWERS_FILE), text));
        written.map_err(|error| cannot_write(&path, &error))
    })
}

/// Checks that a study can be played again from the answers in `source`, into `out`.
pub(super) fn check_source(source: &Path, out: &Path) -> Result<(), Problem> {
    if !source.join(ANSWERS).is_dir() {
        let problem = Problem::new(format!("`{}` holds no study's answers", source.display()));
        return Err(problem.help("give the folder of a study that has \"answers\" in its `keep`"));
    }
    if out.canonicalize().is_ok_and(|out| source.canonicalize().is_ok_and(|source| source == out)) {
        let problem = Problem::new(format!("`{}` has these runs already", out.display()));
        return Err(problem.help("give --out a new folder, in which to play them again"));
    }
    Ok(())
}
