//! Reads accessors of any component type. The gltf crate's own reader takes the type on trust.

use gltf::Accessor;
use gltf::accessor::DataType;
use gltf::accessor::sparse::IndexType;
use perilune_frames::Code;

use super::resources::Resources;
use crate::error::Problem;

/// Elements of an accessor with no data behind it, where only its count says how much to allocate.
const MOST_UNSTORED: usize = 1 << 20;

/// The elements of `accessor`, each through `convert`. Components that it lacks are 1.
pub(super) fn read<T: Clone>(
    accessor: &Accessor<'_>,
    resources: &Resources<'_>,
    convert: impl Fn([f64; 4]) -> T,
) -> Result<Vec<T>, Problem> {
    let too_short =
        || format!("accessor {} runs past the end of its data; export the model again", accessor.index());
    let layout =
        Layout { data_type: accessor.data_type(), normalized: accessor.normalized(), size: accessor.size() };
    let count = accessor.count();
    let mut elements = match accessor.view() {
        Some(view) => {
            let elements = layout.elements(resources.view(&view)?, accessor.offset(), view.stride(), count);
            elements.ok_or_else(too_short)?.map(&convert).collect()
        }
        None if count > MOST_UNSTORED.max(resources.buffers.iter().map(|buffer| buffer.len()).sum()) => {
            let text = format!(
                "accessor {} has no buffer view, and more elements than the limit of {MOST_UNSTORED}; export it with one",
                accessor.index()
            );
            return Err(Problem::new(Code::Limit, text));
        }
        None => vec![convert([0.0; 4]); count],
    };

    if let Some(sparse) = accessor.sparse() {
        let (indices, values) = (sparse.indices(), sparse.values());
        let data_type = match indices.index_type() {
            IndexType::U8 => DataType::U8,
            IndexType::U16 => DataType::U16,
            IndexType::U32 => DataType::U32,
        };
        let index_layout = Layout { data_type, normalized: false, size: data_type.size() };
        let indices =
            index_layout.elements(resources.view(&indices.view())?, indices.offset(), None, sparse.count());
        let values = layout.elements(resources.view(&values.view())?, values.offset(), None, sparse.count());
        for ([index, ..], value) in indices.ok_or_else(too_short)?.zip(values.ok_or_else(too_short)?) {
            *elements.get_mut(index as usize).ok_or_else(too_short)? = convert(value);
        }
    }
    Ok(elements)
}

#[derive(Clone, Copy)]
struct Layout {
    data_type: DataType,
    normalized: bool,
    /// Bytes in an element.
    size: usize,
}

impl Layout {
    /// None if `bytes` is too short for them.
    fn elements(
        self,
        bytes: &[u8],
        offset: usize,
        stride: Option<usize>,
        count: usize,
    ) -> Option<impl Iterator<Item = [f64; 4]> + use<'_>> {
        let stride = stride.unwrap_or(0).max(self.size);
        let length = count.checked_mul(stride)?.saturating_sub(stride - self.size);
        Some(bytes.get(offset..)?.get(..length)?.chunks(stride).map(move |element| {
            let mut components = [1.0; 4];
            for (component, bytes) in
                components.iter_mut().zip(element[..self.size].chunks(self.data_type.size()))
            {
                *component = self.component(bytes);
            }
            components
        }))
    }

    fn component(self, bytes: &[u8]) -> f64 {
        let (number, largest): (f64, f64) = match (self.data_type, bytes) {
            (DataType::F32, &[a, b, c, d]) => return f32::from_le_bytes([a, b, c, d]).into(),
            (DataType::U32, &[a, b, c, d]) => (u32::from_le_bytes([a, b, c, d]).into(), u32::MAX.into()),
            (DataType::U16, &[a, b]) => (u16::from_le_bytes([a, b]).into(), u16::MAX.into()),
            (DataType::I16, &[a, b]) => (i16::from_le_bytes([a, b]).into(), i16::MAX.into()),
            (DataType::U8, &[a]) => (a.into(), u8::MAX.into()),
            (DataType::I8, &[a]) => (a.cast_signed().into(), i8::MAX.into()),
            _ => return f64::NAN,
        };
        if self.normalized { (number / largest).max(-1.0) } else { number }
    }
}
