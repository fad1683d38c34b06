//! The four tasks: their types, and how their labels are compared.

use saidex::eval::{Compare, Rules};
use saidex::{Date, Extract};

/// A shop's receipt.
#[derive(Extract)]
#[extract(grounded)]
pub struct Receipt {
    /// The seller's name.
    company: String,
    /// The seller's whole address.
    address: String,
    /// The date of sale.
    date: Date,
    /// The final amount payable.
    total: f64,
}

pub fn receipt_rules() -> Rules {
    Rules::new(Compare::text()).field("total", Compare::within(0.005))
}

/// A commercial contract.
#[derive(Extract)]
#[extract(grounded)]
pub struct Contract {
    /// The contract's name.
    title: String,
    /// The names of the organisations that sign it.
    #[extract(len = 1..=6)]
    parties: Vec<String>,
    /// The date of the contract.
    agreement_date: Option<Date>,
    /// The state or country whose law governs it.
    governing_law: Option<String>,
}

pub fn contract_rules() -> Rules {
    let legal_forms = ["Inc", "Corp", "Corporation", "Incorporated", "Co", "Ltd", "Limited", "LLC", "LP"];
    Rules::new(Compare::text())
        .field("parties", Compare::text_ignoring(&["The"], &legal_forms))
        .set("parties")
        .field("governing_law", Compare::text_ignoring(&["the", "State of", "Commonwealth of"], &[]))
}

/// A venue. What the text does not say is null.
#[derive(Extract)]
#[extract(grounded)]
pub struct Restaurant {
    name: String,
    eat_type: Option<EatType>,
    food: Option<Food>,
    price_range: Option<PriceRange>,
    customer_rating: Option<Rating>,
    area: Option<Area>,
    family_friendly: Option<bool>,
    /// A landmark that it is near.
    near: Option<String>,
}

macro_rules! choices {
    ($($name:ident { $($variants:tt)* })*) => {$(
        #[derive(Extract)]
        #[serde(rename_all = "snake_case")]
        enum $name { $($variants)* }
    )*};
}

choices! {
    EatType { CoffeeShop, Pub, Restaurant }
    Food { Chinese, English, #[serde(rename = "fast_food")] Fast, French, Indian, Italian, Japanese }
    PriceRange {
        Cheap, Moderate, High,
        #[serde(rename = "less_than_20")] LessThan20,
        #[serde(rename = "from_20_to_25")] From20To25,
        #[serde(rename = "more_than_30")] MoreThan30,
    }
    Rating { Low, Average, High, OneOutOfFive, ThreeOutOfFive, FiveOutOfFive }
    Area { CityCentre, Riverside }
}

pub fn restaurant_rules() -> Rules {
    let name = Compare::text_ignoring(&["The"], &[]);
    Rules::new(Compare::text()).field("name", name.clone()).field("near", name)
}

type Slot = Option<String>;

/// A request to an assistant. Each slot has the words as written, or null.
#[derive(Extract)]
#[extract(grounded)]
#[serde(tag = "intent", rename_all = "snake_case")]
pub enum Intent {
    AddToPlaylist {
        artist: Slot,
        /// The title to add.
        entity_name: Slot,
        #[extract(example = "song")]
        music_item: Slot,
        playlist: Slot,
        #[extract(example = "my")]
        playlist_owner: Slot,
    },
    BookRestaurant {
        city: Slot,
        state: Slot,
        country: Slot,
        /// A landmark.
        poi: Slot,
        #[extract(example = "near")]
        spatial_relation: Slot,
        cuisine: Slot,
        served_dish: Slot,
        facility: Slot,
        restaurant_name: Slot,
        restaurant_type: Slot,
        party_size_number: Option<u32>,
        #[extract(example = "my mom and I")]
        party_size_description: Slot,
        #[extract(example = "best")]
        sort: Slot,
        time_range: Slot,
    },
    GetWeather {
        city: Slot,
        state: Slot,
        country: Slot,
        /// A park or landmark.
        geographic_poi: Slot,
        #[extract(example = "here")]
        current_location: Slot,
        spatial_relation: Slot,
        #[extract(example = "fog")]
        condition_description: Slot,
        #[extract(example = "colder")]
        condition_temperature: Slot,
        time_range: Slot,
    },
    PlayMusic {
        album: Slot,
        artist: Slot,
        track: Slot,
        playlist: Slot,
        genre: Slot,
        music_item: Slot,
        service: Slot,
        sort: Slot,
        year: Slot,
    },
    RateBook {
        /// The title.
        object_name: Slot,
        #[extract(example = "novel")]
        object_type: Slot,
        #[extract(example = "this")]
        object_select: Slot,
        #[extract(example = "saga")]
        object_part_of_series_type: Slot,
        rating_value: Option<u32>,
        /// The top of the scale.
        best_rating: Option<u32>,
        #[extract(example = "stars")]
        rating_unit: Slot,
    },
    SearchCreativeWork {
        /// The title.
        object_name: Slot,
        #[extract(example = "TV show")]
        object_type: Slot,
    },
    SearchScreeningEvent {
        movie_name: Slot,
        #[extract(example = "films")]
        movie_type: Slot,
        /// The cinema's name.
        location_name: Slot,
        #[extract(example = "cinema")]
        object_location_type: Slot,
        #[extract(example = "movie times")]
        object_type: Slot,
        spatial_relation: Slot,
        time_range: Slot,
    },
}

pub fn intent_rules() -> Rules {
    Rules::new(Compare::text()).tag("intent")
}
