//! CUDA, OpenCL C and WGSL as tokens, without what is cheap to change: comments, layout, braces and names.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

/// The languages' own words. Any other is a name that its author chose.
const RESERVED: &str = "if else for while do loop continuing switch case default break continue return goto struct \
    union enum template typedef sizeof define fn void bool char short int long float double half unsigned uint \
    uchar ushort ulong size_t float2 float3 float4 int2 int3 int4 uint2 uint4 dim3 f32 f16 i32 u32 vec2 vec3 \
    vec4 vec2f vec3f vec4f vec2u vec3u vec4u vec2i vec3i vec4i array ptr true false extern volatile workgroup \
    threadIdx blockIdx blockDim gridDim warpSize barrier workgroupBarrier storageBarrier arrayLength select \
    min max abs sqrt exp log pow sin cos floor ceil fma clamp dot fminf fmaxf fabsf sqrtf rsqrtf expf logf powf \
    sinf cosf floorf fmaf fmin fmax fabs atomicAdd atomicSub atomicMin atomicMax atomicCAS atomicExch atomicOr \
    atomicAnd atomicLoad atomicStore atomic_add atomic_inc get_global_id get_local_id get_group_id \
    get_global_size get_local_size get_num_groups __shared__ __local __global __global__ __device__ __kernel \
    __constant__ __syncthreads __syncwarp __shfl_sync __shfl_down_sync __shfl_up_sync __shfl_xor_sync \
    __ballot_sync __threadfence";

/// Words that can be added or dropped at will.
const IDLE: [&str; 6] = ["const", "inline", "static", "__restrict__", "restrict", "__forceinline__"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A hash of a reserved word, an operator or a number's value.
    Fixed(u64),
    /// How many tokens back the same name last stood, which no renaming changes.
    Name(Option<usize>),
}

pub struct Token {
    pub kind: Kind,
    pub line: u32,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

pub fn tokens(source: &str) -> Vec<Token> {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| RESERVED.split(' ').collect());
    let mut tokens = Vec::new();
    let mut last_seen = HashMap::new();
    let (mut rest, mut line, mut previous) = (source, 1, "");
    while let Some(first) = rest.chars().next() {
        let text;
        (text, rest) = rest.split_at(lexeme_length(rest, first));
        let kind = match first {
            _ if first.is_whitespace() || IDLE.contains(&text) => None,
            '/' | '#' if text.len() > 1 => None,
            '{' | '}' | '\\' => None,
            '"' => Some(Kind::Fixed(hash('"'))),
            _ if is_number(text) => Some(Kind::Fixed(number(text))),
            _ if matches!(text, "let" | "var") => Some(Kind::Fixed(hash("let"))),
            _ if previous == "." && matches!(text, "x" | "y" | "z" | "w") => Some(Kind::Fixed(hash(text))),
            _ if is_word(first) && !WORDS.contains(text) => {
                Some(Kind::Name(last_seen.insert(text, tokens.len()).map(|last| tokens.len() - last)))
            }
            _ => Some(Kind::Fixed(hash(text))),
        };
        if let Some(kind) = kind {
            tokens.push(Token { kind, line });
            previous = text;
        }
        line += text.matches('\n').count() as u32;
    }
    tokens
}

fn is_word(each: char) -> bool {
    each.is_alphanumeric() || each == '_'
}

fn is_number(text: &str) -> bool {
    text.strip_prefix('.').unwrap_or(text).starts_with(|first: char| first.is_ascii_digit())
}

/// `1`, `1u` and `1.0f` are the same.
fn number(text: &str) -> u64 {
    let figure = text.trim_end_matches(['f', 'F', 'u', 'U', 'l', 'L', 'i', 'h']);
    figure.parse::<f64>().map_or_else(|_| hash(text.to_lowercase()), f64::to_bits)
}

fn lexeme_length(text: &str, first: char) -> usize {
    let until = |ends: fn(char) -> bool| text.find(ends).unwrap_or(text.len());
    if ["//", "#include", "#pragma"].iter().any(|start| text.starts_with(start)) {
        until(|each| each == '\n')
    } else if let Some(comment) = text.strip_prefix("/*") {
        comment.find("*/").map_or(text.len(), |end| end + 4)
    } else if let Some(string) = text.strip_prefix('"') {
        let mut escaped = false;
        let is_end = |each: char| {
            let is_end = each == '\n' || (each == '"' && !escaped);
            escaped = each == '\\' && !escaped;
            is_end
        };
        string.find(is_end).map_or(text.len(), |end| end + 2)
    } else if is_number(text) {
        until(|each| !is_word(each) && each != '.')
    } else if is_word(first) {
        until(|each| !is_word(each))
    } else {
        first.len_utf8()
    }
}
