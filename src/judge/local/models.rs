//! The two entailment models, and which of them reads a text.

use super::files::Pinned;
use crate::language::{self, Lang};

pub struct Model {
    pub repository: &'static str,
    pub revision: &'static str,
    /// Its place in the folder that `CHATBOT_LOCAL_MODEL` names.
    pub subfolder: &'static str,
    pub config: Config,
    pub tokenizer: Pinned,
    pub weights: Pinned,
}

pub enum Config {
    File(Pinned),
    /// The part of its file that is read. Users keep this model in folders that hold only the other two files.
    Text(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ModelName {
    English,
    Multilingual,
}

static ENGLISH: Model = Model {
    repository: "cross-encoder/nli-deberta-v3-xsmall",
    revision: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    subfolder: "",
    config: Config::Text(
        r#"{"hidden_size": 384, "num_attention_heads": 6, "num_hidden_layers": 12, "label2id": {"contradiction": 0, "entailment": 1, "neutral": 2}}"#,
    ),
    tokenizer: Pinned {
        name: "tokenizer.json",
        size: 8_656_624,
        sha256: "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
    },
    weights: Pinned {
        name: "model.safetensors",
        size: 283_353_172,
        sha256: "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9",
    },
};

static MULTILINGUAL: Model = Model {
    repository: "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    revision: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    subfolder: "multilingual",
    config: Config::File(Pinned {
        name: "config.json",
        size: 1093,
        sha256: "bc7b85f164a17c1b007d87fb99d3676f4a4d2e6511d2288dd3f5334dc0f34e6b",
    }),
    tokenizer: Pinned {
        name: "tokenizer.json",
        size: 16_316_151,
        sha256: "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a",
    },
    weights: Pinned {
        name: "model.safetensors",
        size: 557_652_046,
        sha256: "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541",
    },
};

/// Those in which the multilingual model was trained to find entailment.
const TRAINED: &str = "ar bn de en es fa fr he hi id it ja ko mr nl pl pt ru sv ta tr uk ur vi zh";

impl ModelName {
    pub const ALL: [Self; 2] = [Self::English, Self::Multilingual];

    /// None if no model knows all of them.
    pub fn reading(langs: [Lang; 2]) -> Option<Self> {
        let is_trained = |lang: &Lang| TRAINED.split(' ').any(|code| language::of_tag(code) == Some(*lang));
        if langs == [Lang::Eng; 2] {
            Some(Self::English)
        } else {
            langs.iter().all(is_trained).then_some(Self::Multilingual)
        }
    }

    pub fn model(self) -> &'static Model {
        if self == Self::English { &ENGLISH } else { &MULTILINGUAL }
    }
}

impl Model {
    pub fn files(&self) -> impl Iterator<Item = &Pinned> {
        let config = if let Config::File(file) = &self.config { Some(file) } else { None };
        config.into_iter().chain([&self.tokenizer, &self.weights])
    }
}
