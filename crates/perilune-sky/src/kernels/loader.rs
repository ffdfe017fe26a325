//! Tells one kind of kernel from another, and gathers what they hold.

use std::{
    borrow::Cow,
    fs,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use perilune_frames::{Code, Diagnostic, inputs, text::decode};

use super::{
    daf::{self, Kind},
    pool::{Pool, Reading},
    segment::{Segment, Segments},
};
use crate::{
    SkyError,
    error::{TOO_LARGE, UNREADABLE},
    time::latest_leap_seconds,
    warnings::Warnings,
};

/// Above the largest of NAIF's generic kernels.
const LARGEST_FILE_GIB: u64 = 4;

/// Bytes at an address from which they can be read as doubles.
#[repr(C, align(8))]
struct Aligned<Bytes: ?Sized>(Bytes);

macro_rules! embedded {
    ($($name:literal),*) => {
        [$(($name, &Aligned(*include_bytes!(concat!("../../../../ephemeris/", $name))))),*]
    };
}

static BINARY: [(&str, &Aligned<[u8]>); 2] = embedded!("de440_1965_2060.bsp", "moon_pa_de440_1965_2060.bpc");
static TEXT: [(&str, &Aligned<[u8]>); 2] = embedded!("moon_de440_frames.tf", "constants.tpc");

/// The contents of the kernels read so far.
#[derive(Default)]
pub(crate) struct Loader {
    pub(super) positions: Segments,
    pub(super) orientations: Segments,
    pub(super) pool: Pool,
    pub(super) sources: Vec<String>,
    pub(super) warnings: Warnings,
}

impl Loader {
    pub(crate) fn built_in() -> Result<Self, SkyError> {
        let mut loader = Self::default();
        for (name, Aligned(bytes)) in BINARY.into_iter().chain(TEXT) {
            let source = format!("{name} (built in)");
            let added = match bytes.starts_with(b"DAF/") {
                true => loader.add_binary(&source, Cow::Borrowed(bytemuck::cast_slice(bytes)), bytes.len()),
                false => loader.add_text(&source, &decode(bytes)),
            };
            added.map_err(|problem| refusal(Path::new(name), problem))?;
            loader.sources.push(source);
        }
        Ok(loader)
    }

    /// Adds a kernel, or those that a meta-kernel lists.
    pub(crate) fn add_file(&mut self, path: &Path) -> Result<(), SkyError> {
        self.add_one(path)?;
        for listed in self.take_listed(path) {
            self.add_one(&listed)?;
            if !self.take_listed(&listed).is_empty() {
                return Err(refusal(
                    &listed,
                    "one meta-kernel cannot load another; list its kernels in the first".into(),
                ));
            }
        }
        Ok(())
    }

    fn add_one(&mut self, path: &Path) -> Result<(), SkyError> {
        let added =
            read(path).and_then(|(words, length)| self.add(path.display().to_string(), words, length));
        added.map_err(|problem| refusal(path, problem))
    }

    fn add(&mut self, source: String, words: Vec<f64>, length: usize) -> Result<(), String> {
        let bytes: &[u8] = &bytemuck::cast_slice(&words)[..length];
        let begins =
            |signatures: &[&str]| signatures.iter().any(|signature| bytes.starts_with(signature.as_bytes()));
        if begins(&["DAF/CK", "DAS/", "NAIF/DAS"]) {
            let predicate = "is not used: attitude, shape and event kernels are not supported";
            self.warnings.of_kernel(Code::Unsupported, &source, predicate);
            return Ok(());
        } else if begins(&["DAF/", "NAIF/DAF"]) {
            self.add_binary(&source, Cow::Owned(words), length)?;
        } else if begins(&["DAFETF", "DASETF"]) {
            return Err("it is in SPICE's transfer format; convert it with NAIF's `tobin`".into());
        } else if begins(&["version https://git-lfs"]) {
            return Err("it is a Git LFS pointer; fetch the kernel with `git lfs pull`".into());
        } else {
            self.add_text(&source, &decode(bytes))?;
        }
        self.sources.push(source);
        Ok(())
    }

    fn add_binary(&mut self, source: &str, file: Cow<'static, [f64]>, length: usize) -> Result<(), String> {
        // Auditing the built-in kernels would page all of them in at every start.
        let audit = matches!(file, Cow::Owned(_));
        let (kind, arrays) = daf::read(file, length)?;
        let segments = if kind == Kind::Positions { &mut self.positions } else { &mut self.orientations };
        let source: Arc<str> = source.into();
        for (summary, words) in arrays {
            let segment = Segment::new(Arc::clone(&source), kind, summary, words);
            if audit {
                segment.audit()?;
            }
            segments.entry(summary.target_id).or_default().push(segment);
        }
        Ok(())
    }

    fn add_text(&mut self, source: &str, text: &str) -> Result<(), String> {
        let leaps_before = self.pool.numbers("DELTET/DELTA_AT");
        let Reading { assignments, doubts } = self.pool.read(text)?;
        for (line, doubt) in doubts {
            let diagnostic = Diagnostic::new(Code::Doubtful, &doubt).in_file(source).on_line(line);
            self.warnings.push(diagnostic.worded(format!("kernel {source}: line {line}: {doubt}")));
        }
        let is_marked =
            text.starts_with("KPL/") || text.contains("\\begindata") || text.contains("\\begintext");
        if assignments == 0 && is_marked {
            let predicate = "sets nothing; put `\\begindata` on a line of its own before its values";
            self.warnings.of_kernel(Code::Ignored, source, predicate);
        } else if assignments == 0 {
            return Err("it is not an SPK or a binary PCK, and has no \\begindata block with values as a text kernel has".into());
        }
        let (leaps, ours) = (self.pool.numbers("DELTET/DELTA_AT"), latest_leap_seconds());
        if let Some(theirs) = leaps.last().filter(|last| leaps != leaps_before && **last != ours) {
            self.warnings.of_kernel(
                Code::Ignored,
                source,
                &format!(
                    "ends with TAI - UTC = {theirs} s, but UTC follows the built-in leap seconds, which \
                 end with {ours} s; give epochs in TDB to be free of either"
                ),
            );
        }
        Ok(())
    }

    /// The files that the meta-kernel just read lists. A relative path counts from the working
    /// directory, as in SPICE, or failing that from the meta-kernel.
    fn take_listed(&mut self, meta_kernel: &Path) -> Vec<PathBuf> {
        let [files, symbols, values] =
            ["KERNELS_TO_LOAD", "PATH_SYMBOLS", "PATH_VALUES"].map(|name| self.pool.take_texts(name));
        let mut symbols: Vec<_> = symbols.iter().map(|symbol| format!("${symbol}")).zip(values).collect();
        symbols.sort_by_key(|(symbol, _)| std::cmp::Reverse(symbol.len()));
        let locate = |file: String| {
            let path =
                PathBuf::from(symbols.iter().fold(file, |file, (symbol, value)| file.replace(symbol, value)));
            if inputs::is_file(&path) {
                path
            } else {
                meta_kernel.parent().unwrap_or(Path::new("")).join(path)
            }
        };
        files.into_iter().map(locate).collect()
    }
}

/// A file's contents, as the doubles that a binary kernel is made of, and its length in bytes.
fn read(path: &Path) -> Result<(Vec<f64>, usize), String> {
    let unreadable = |error| format!("{UNREADABLE}: {error}");
    if !inputs::is_file(path) {
        fs::metadata(path).map_err(unreadable)?;
        return Err("it is not a file; give each kernel, or a meta-kernel that lists them".into());
    }
    let mut file = inputs::open(path).map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len();
    if length > LARGEST_FILE_GIB << 30 {
        return Err(format!(
            "{TOO_LARGE} {LARGEST_FILE_GIB} GiB; cut out the years you need with NAIF's `spkmerge`"
        ));
    }
    let length = length as usize;
    let mut words = vec![0.0; length.div_ceil(8)];
    file.read_exact(&mut bytemuck::cast_slice_mut(&mut words)[..length]).map_err(unreadable)?;
    Ok((words, length))
}

fn refusal(path: &Path, problem: String) -> SkyError {
    SkyError::Kernel { path: path.to_owned(), problem }
}
