//! Writes a plan. Each file is written beside its place and then moved there, so it is always whole.
//! It keeps its permissions, so a read-only file is replaced by a read-only one, as with `sed -i`.

use anyhow::{Context, Result, ensure};

use super::parallel;
use super::plan::{Kind, Plan};
use crate::collect::OnProgress;
use crate::fetch::Overlay;
use crate::files;

pub fn apply(plan: &Plan, on_progress: &OnProgress) -> Result<()> {
    let mut order: Vec<(Kind, &str)> = plan
        .edits
        .iter()
        .map(|(file, edit)| (edit.kind, file.as_str()))
        .collect();
    order.sort_unstable();
    on_progress(0, order.len());
    for of_a_kind in order.chunk_by(|a, b| a.0 == b.0) {
        let written = parallel::map(of_a_kind, |(_, file)| {
            on_progress(1, 0);
            write(plan, file)
        });
        written.context(
            "the fix is not finished. Each file is whole, and running it again goes on from here",
        )?;
    }
    Ok(())
}

fn write(plan: &Plan, file: &str) -> Result<()> {
    let path = plan.directory.path_of(file);
    ensure!(
        plan.directory.may_write(file),
        "{} has become a link or a folder",
        path.display()
    );
    files::commit([files::stage(&path, &|out| {
        Ok(out.write_all(&plan.read(file)?)?)
    })?])
}
