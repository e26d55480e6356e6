//! The manual's recipe for Slurm, against a mock `sbatch`.

use crate::desk::Desk;
use crate::manual::blocks;

/// Plays each job at once, and prints `ID;CLUSTER` as a site with several clusters does.
const SBATCH: &str = r#"
sbatch() {
  case "$1" in
  --parsable)
    last=$(sed -n 's/^#SBATCH --array=1-\([0-9]*\).*/\1/p' "$2")
    for task in $(seq "$last"); do
      SLURM_ARRAY_TASK_ID=$task SLURM_CPUS_PER_TASK=1 sh "$2" >&2 || return 1
    done
    echo "$PRINTED" ;;
  --dependency=afterany:4242) [ "$2" = --wrap ] && sh -c "$3" ;;
  *) echo "sbatch: error: Batch job submission failed: Job dependency problem" >&2; return 1 ;;
  esac
}
PATH=$(dirname "$GREENROOM"):$PATH
"#;

#[test]
fn the_manuals_slurm_recipe_works_whether_or_not_sbatch_names_a_cluster() {
    let recipe = blocks("studies", "sh").into_iter().find(|block| block.contains("sbatch")).unwrap();
    for printed in ["4242", "4242;north"] {
        let desk = Desk::new();
        desk.write("mine.toml", "seeds = 3\nset.'world.duration' = '100ms'");
        let finished = desk.shell(&format!("PRINTED='{printed}'{SBATCH}{recipe}"));
        assert_eq!(finished.status, Some(0), "{}", finished.stderr);
        assert_eq!(desk.rows("whole/results.csv").len(), 3);
    }
}
