//! Data flows one way, so each folder of `src/` imports only from those before it.

use std::path::Path;

use crate::support::repository;

const LAYERS: &str = "util web generators reading contract parse hosts expectations snapshot fetch extract crawl report diff sources explain checks score \
    compare policy gate setup fix engine output publish cli fuzzing";

fn sources(folder: &Path) -> Vec<std::path::PathBuf> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let is_source = |path: &Path| {
        path.extension().is_some_and(|extension| extension == "rs")
            && !path.to_string_lossy().ends_with("tests.rs")
    };
    paths
        .flat_map(|path| {
            if path.is_dir() {
                sources(&path)
            } else {
                Vec::from_iter(is_source(&path).then_some(path))
            }
        })
        .collect()
}

#[test]
fn no_import_runs_upwards() {
    let layers: Vec<&str> = LAYERS.split_whitespace().collect();
    let mut folders = 0;
    for (place, layer) in layers.iter().enumerate() {
        folders += 1;
        for file in sources(&repository("src").join(layer)) {
            let text = std::fs::read_to_string(&file).unwrap();
            let code = text.split("mod tests {").next().unwrap();
            for path in code.split("crate::").skip(1) {
                let imported = path.split(|c: char| !c.is_alphanumeric()).next().unwrap();
                assert!(
                    layers[..=place].contains(&imported),
                    "{} imports `{imported}`",
                    file.display()
                );
            }
        }
    }
    let entries = std::fs::read_dir(repository("src")).unwrap().count();
    assert_eq!(
        entries,
        folders + 2,
        "a new folder needs its place among the layers"
    );
}
