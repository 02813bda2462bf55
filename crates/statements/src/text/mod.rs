//! From bytes to blocks, and from a block's bytes to tokens. Nothing here knows what an order is.

mod blocks;
mod kinds;
mod phrases;
mod token;
mod tokenizer;

pub(crate) use blocks::{Block, BlockKind, Blocks, cells, lines};
pub(crate) use kinds::WordKinds;
pub(crate) use token::{Token, Words, areas_of, bare_code};
pub(crate) use tokenizer::tokenize;
