//! A film, which the user's own ffmpeg encodes from frames piped to it.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use perilune_frames::{Code, Diagnostic, text};
use perilune_view::{Caption, Channel, Still, burn_in};
use tempfile::TempDir;

use super::RenderJob;
use crate::jobs::{
    context::Context,
    outputs::{Reserved, aside_note, unwritable},
    verdict::{Status, Verdict},
};

/// Players expect BT.709 with colour at half resolution, which needs even sides.
const VIDEO: &str = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:out_range=tv -pix_fmt yuv420p \
    -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";
/// Each ending, whether it is video, and ffmpeg's options for it.
const FORMATS: [(&str, bool, &str); 3] = [
    ("mp4", true, "-c:v libx264 -crf 18 -movflags +faststart"),
    ("webm", true, "-c:v libvpx-vp9 -crf 28 -b:v 0 -row-mt 1"),
    ("gif", false, "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=bayer"),
];
const LOG: &str = "log.txt";

pub(super) struct Film<'a> {
    job: &'a RenderJob,
    name: Reserved<'a>,
    ffmpeg: Encoder,
    captions: Vec<Caption>,
    /// ffmpeg writes here, so that no name of the user's is in its command.
    scratch: TempDir,
}

/// It is stopped if the film is given up.
struct Encoder(Child);

impl Drop for Encoder {
    fn drop(&mut self) {
        // It has usually ended already.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn format_of(path: &Path) -> Option<(&'static str, bool, &'static str)> {
    FORMATS
        .into_iter()
        .find(|(ending, ..)| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending)))
}

impl<'a> Film<'a> {
    /// Whether a file's ending asks for a film.
    pub fn is_named(path: &Path) -> bool {
        format_of(path).is_some()
    }

    /// Refuses what a film cannot hold.
    pub fn check(job: &RenderJob, layers: &[Channel]) -> Result<(), Diagnostic> {
        let cause = match layers {
            _ if job.last => "has more than the last picture",
            _ if job.coco.is_some() => "has no pictures for COCO to name",
            [Channel::Depth | Channel::Radiance | Channel::Raw] => {
                "has 8 bits to a colour, too few for this layer"
            }
            [_] => return Ok(()),
            _ => "has only one layer",
        };
        let problem = format!("a film {cause}; write pictures, with a name that ends in .png or .tif");
        Err(Diagnostic::new(Code::Conflict, problem).in_file(job.out.display()))
    }

    pub fn start(job: &'a RenderJob, context: &Context) -> Result<Self, Diagnostic> {
        super::check_picture(context, &job.out)?;
        let (name, scratch) =
            (Reserved::new(&context.inputs, &job.out)?, TempDir::new().map_err(unwritable(&job.out))?);
        let ((ending, is_video, codec), size) = (format_of(&job.out).unwrap_or(FORMATS[0]), job.shot.size);
        let video = if is_video { VIDEO } else { "" };
        let (rate, log) =
            (job.frame_rate(), File::create(scratch.path().join(LOG)).map_err(unwritable(&job.out))?);
        let words = format!(
            "-v error -f rawvideo -pix_fmt rgb24 -s {}x{} -r {rate} -i - {video} {codec} -f {ending} film",
            size.x, size.y
        );
        let mut command = Command::new("ffmpeg");
        command
            .args(words.split_whitespace())
            .current_dir(&scratch)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(log);
        let ffmpeg = command.spawn().map_err(|error| {
            let remedy = "install it (`apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`), or write .png frames";
            Diagnostic::new(Code::Missing, format!("a film needs ffmpeg, which did not start ({error}); {remedy}"))
        })?;
        Ok(Self { job, name, ffmpeg: Encoder(ffmpeg), captions: Vec::new(), scratch })
    }

    pub fn add(&mut self, still: &Still) -> Result<(), Diagnostic> {
        let mut colours = still.colours().unwrap_or_default();
        if self.job.shows_utc {
            burn_in(&mut colours, still.size(), &still.caption().clock_text());
        }
        self.captions.extend(self.job.caption.then(|| still.caption().clone()));
        let written =
            self.ffmpeg.0.stdin.as_mut().map_or(Ok(()), |pipe| pipe.write_all(colours.as_flattened()));
        // A refusal shows only as a broken pipe.
        written.or_else(|error| self.wait().and(Err(unwritable(&self.job.out)(error))))
    }

    /// Ends ffmpeg's input, and fails with what it said if it fails.
    fn wait(&mut self) -> Result<(), Diagnostic> {
        if self.ffmpeg.0.wait().map_err(unwritable(&self.job.out))?.success() {
            return Ok(());
        }
        let said = text::read(&self.scratch.path().join(LOG)).unwrap_or_default();
        Err(unwritable(&self.job.out)(format!(
            "ffmpeg failed: {}",
            said.lines().take(5).collect::<Vec<_>>().join("; ")
        )))
    }

    /// Gives the film its name or, after a script's error, one that replaces nothing.
    pub fn finish(mut self, verdict: &mut Verdict) -> Result<PathBuf, Diagnostic> {
        self.wait()?;
        let (wanted, mut output) = (&self.job.out, self.name.open()?);
        let copied = File::open(self.scratch.path().join("film"))
            .and_then(|mut film| io::copy(&mut film, &mut output));
        copied.map_err(unwritable(wanted))?;
        let kept = if verdict.status == Status::Error {
            output.set_aside()?
        } else {
            output.commit().map(|()| wanted.clone())?
        };
        if kept != *wanted {
            verdict.add_note(aside_note("the film", wanted, &kept));
        }
        if self.job.caption {
            let path = kept.with_added_extension("json");
            let json = serde_json::to_vec_pretty(&self.captions).map_err(unwritable(&path))?;
            perilune_frames::StagedFile::write_whole(&path, json).map_err(unwritable(&path))?;
        }
        Ok(kept)
    }
}
