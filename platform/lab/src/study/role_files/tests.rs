//! Which changes to a role's data are refused, with a folder of files in place of real runs.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use greenroom_engine::society::RoleCommand;

use super::*;

/// A study's folder that holds one role, `sh role.sh` or `python3 role.py`.
struct Project {
    folder: PathBuf,
    command: Vec<String>,
    ignored: Vec<String>,
}

impl Project {
    fn new(test: &str, script: &str, code: &str) -> Self {
        let folder = std::env::temp_dir().join(format!("greenroom-{test}-{}", std::process::id()));
        let interpreter = if script.ends_with(".sh") { "sh" } else { "python3" };
        let project = Self { folder, command: vec![interpreter.into(), script.into()], ignored: Vec::new() };
        project.write(script, code);
        project
    }

    fn write(&self, name: &str, text: &str) {
        // File times are only as fine as the system's clock tick.
        std::thread::sleep(Duration::from_millis(20));
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn start(&self) -> Watch {
        let mut search = Search::new(&self.folder.join("study.toml"), &self.folder, &self.ignored);
        search.add(
            &RoleCommand { folder: self.folder.clone(), words: self.command.clone(), texts: Vec::new() },
            0,
        );
        Watch::new(RoleFiles::found_by(&search), search)
    }

    /// Starts a study whose first run writes these files.
    fn after_first_run(&self, written: &[&str]) -> Watch {
        let mut watch = self.start();
        for name in written {
            self.write(name, "first run");
        }
        watch.check_files(true).unwrap();
        watch.note_sound_run(0);
        watch
    }

    fn refusal_to_resume(&self, earlier: &Watch) -> Option<String> {
        let now = self.start().known;
        now.difference(&earlier.known).or_else(|| now.changed_since(&earlier.known))
    }

    fn report(&self, watch: &mut Watch, name: &str) -> Result<(), greenroom_config::Error> {
        let path = self.folder.join(name).canonicalize().unwrap();
        let hash = hash_file(&path).unwrap();
        let loaded = greenroom_net::process::LoadedModule {
            command: "role".into(),
            name: format!("./{name}"),
            path,
            hash,
        };
        watch.check_reported(vec![loaded])
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.folder).unwrap();
    }
}

#[test]
fn data_that_changes_appears_or_goes_is_refused_midway_and_on_resuming() {
    for (script, code, file) in [
        ("role.sh", "cat weights.out", "weights.out"),
        ("role.sh", "cat .weights", ".weights"),
        ("role.sh", "for file in data/*.csv; do :; done", "data/a.csv"),
        ("role.sh", "cat \"$HERE\"/w-\"$1\".csv", "w-7.csv"),
        ("role.sh", "cat $(ls data)", "data/a"),
        ("role.py", "open('data/late.json')", "data/late.json"),
        ("role.py", "glob.glob('*.json')", "a.json"),
        ("role.py", "Path('data').glob('*.json')", "data/a.json"),
        ("role.py", "glob('data/**/*.json')", "data/deep/er/a.json"),
        ("role.py", "os.listdir('data')", "data/a"),
        ("role.py", "open('w-' + str(n) + '.csv')", "w-7.csv"),
    ] {
        let project = Project::new("data", script, code);
        project.write("data/.keep", "");
        for contents in [Some("1"), Some("1, and more"), None] {
            let mut watch = project.after_first_run(&[]);
            assert_eq!(project.refusal_to_resume(&watch), None, "{code}");
            match contents {
                Some(text) => project.write(file, text),
                None => fs::remove_file(project.folder.join(file)).unwrap(),
            }
            let refusal = project.refusal_to_resume(&watch).unwrap_or_default();
            assert!(refusal.starts_with(&format!("`{file}` has changed")), "{code}: {refusal}");
            let error = watch.check_files(true).expect_err(code).to_string();
            assert!(error.contains(file) && error.contains("ignore_files"), "{error}");
        }
    }
}

#[test]
fn what_the_first_run_writes_may_change_and_the_inputs_beside_it_may_not() {
    let project = Project::new("outputs", "role.sh", "cat *.json; echo > role.log; echo > trace-$1.json");
    project.write("weights.json", "1");
    let mut watch = project.after_first_run(&["role.log", "trace-1.json"]);
    for file in ["role.log", "trace-2.json", "notes.txt"] {
        project.write(file, "later");
    }
    watch.check_files(true).unwrap();
    assert_eq!(project.refusal_to_resume(&watch), None);
    project.write("weights.json", "2");
    assert!(watch.check_files(true).is_err());
}

#[test]
fn a_scratch_file_holds_the_study_up_only_until_it_has_gone() {
    let project = Project::new("scratch", "role.sh", "touch role.lock");
    let mut watch = project.after_first_run(&[]);
    project.write("role.lock", "");
    watch.check_files(false).unwrap();
    assert!(watch.is_in_doubt());
    fs::remove_file(project.folder.join("role.lock")).unwrap();
    watch.check_files(true).unwrap();
    project.write("role.lock", "");
    watch.check_files(false).unwrap();
    assert!(!watch.is_in_doubt());
}

#[test]
fn ignoring_a_file_lets_a_refused_study_go_on() {
    let mut project = Project::new("ignored", "role.sh", "false && echo >> logs/errors.txt");
    let watch = project.after_first_run(&[]);
    project.write("logs/errors.txt", "rare");
    assert!(project.refusal_to_resume(&watch).is_some());
    project.ignored.push("errors.*".into());
    assert_eq!(project.refusal_to_resume(&watch), None);
}

#[test]
fn a_file_that_only_the_role_knows_of_must_be_older_than_the_study_and_stay_as_it_is() {
    let project = Project::new("reported", "role.py", "");
    project.write("old", "1");
    let mut watch = project.after_first_run(&[]);
    project.report(&mut watch, "old").unwrap();
    project.write("new", "1");
    assert!(project.report(&mut watch, "new").is_err());

    let mut later_shard = project.start();
    project.report(&mut later_shard, "new").unwrap();
    assert!(watch.known.difference(&later_shard.known).unwrap().contains("`./new`"));

    project.write("old", "2");
    assert!(project.report(&mut watch, "old").is_err());
    fs::remove_file(project.folder.join("old")).unwrap();
    assert!(project.refusal_to_resume(&watch).unwrap().contains("old` has changed"));
}
