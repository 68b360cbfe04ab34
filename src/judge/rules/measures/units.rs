//! Units of measure, and the periods and things that a rate can be for.

use crate::judge::rules::token::Token;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dimension {
    Money,
    Share,
    Duration,
    Mass,
    Length,
    Volume,
    Data,
    Speed,
    Temperature,
    Energy,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub dimension: Dimension,
    pub name: &'static str,
}

/// Commas part the units, and each has its usual name first.
const UNITS: [(Dimension, &str); 10] = [
    (Dimension::Money, "pound quid,dollar,euro,yen,rupee,chf franc francs,penny pence p,cent cents"),
    (Dimension::Share, "percent"),
    (
        Dimension::Duration,
        "second seconds,minute minutes,hour hours,day days night nights,week weeks wk wks,fortnight fortnights,month months,year years",
    ),
    (
        Dimension::Mass,
        "milligram milligrams mg,microgram micrograms mcg,gram grams g,kilogram kilograms,tonne tonnes ton tons,lb lbs,ounce ounces oz",
    ),
    (
        Dimension::Length,
        "millimetre millimetres millimeter millimeters mm,centimetre centimetres centimeter centimeters cm,metre metres meter meters m,\
         kilometre kilometres,inch inches,foot feet ft,yard yards yd,mile miles mi",
    ),
    (
        Dimension::Volume,
        "millilitre millilitres milliliter milliliters ml,centilitre centilitres cl,litre litres liter liters l,pint pints,gallon gallons",
    ),
    (Dimension::Data, "kilobyte kilobytes kb,megabyte megabytes,gigabyte gigabytes,terabyte terabytes"),
    (Dimension::Speed, "kbps kbit,mbps mbit megabits,gbps gbit gigabits,mph,kph kmh"),
    (Dimension::Temperature, "celsius centigrade c,fahrenheit f"),
    (Dimension::Energy, "watt watts w,kilowatt kilowatts kw,kwh,volt volts v,amp amps"),
];

const PERIODS: &str = "second,minute,hour hourly,day daily night nightly,week weekly wk pw,fortnight fortnightly,\
    month monthly pcm mth,quarter quarterly,year yearly annual annually annum pa";
/// The period of what is paid only once.
pub const ONCE: &str = "once";
const THINGS: &str = "person user seat head guest member adult passenger traveller traveler licence license employee pp,room,\
    family household,team company organisation organization workspace account,order delivery shipment parcel package,\
    item piece unit product,claim incident,transaction transfer withdrawal payment,visit session stay booking,device,bag,page";

/// The first word of the group that holds the token.
fn group(token: &Token, groups: &'static str) -> Option<&'static str> {
    (!token.text().is_empty() && groups.contains(token.text())).then_some(())?;
    groups.split(',').find(|group| token.is_one_of(group))?.split(' ').next()
}

pub fn unit(token: &Token) -> Option<Unit> {
    UNITS.iter().find_map(|&(dimension, names)| Some(Unit { dimension, name: group(token, names)? }))
}

pub fn period(token: &Token) -> Option<&'static str> {
    group(token, PERIODS)
}

/// A word that says "per period" by itself, as "monthly" does.
pub fn frequency(token: &Token) -> Option<&'static str> {
    period(token).filter(|_| token.text().ends_with("ly") || token.is_one_of("annual pcm pw pa"))
}

/// What a price is charged by, other than time.
pub fn thing(token: &Token) -> Option<&'static str> {
    group(token, THINGS).or(unit(token).map(|unit| unit.name))
}

impl Unit {
    /// A pound is also a weight.
    pub fn is_like(self, other: Self) -> bool {
        self == other || matches!((self.name, other.name), ("pound", "lb") | ("lb", "pound"))
    }
}
