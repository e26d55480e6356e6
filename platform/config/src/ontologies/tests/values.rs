//! Restrictions to individuals, literals and datatypes.

use super::{check, check_understood, some};

/// Defines `class` as all that have `value` for the property `:p`.
fn with_value(class: &str, value: &str) -> String {
    format!(":{class} owl:equivalentClass [ owl:onProperty :p ; owl:hasValue {value} ] . ")
}

/// Defines `class` as all that have some member of `filler` for the property `:p`.
fn with_some(class: &str, filler: &str) -> String {
    format!(":{class} owl:equivalentClass {} . ", some(":p", filler))
}

#[test]
fn the_names_of_one_individual_are_one_value() {
    let axioms = [
        with_value("Parisian", ":paris"),
        with_value("Lutetian", ":lutetia"),
        with_value("Roman", ":rome"),
        with_some("Urban", ":Town"),
        ":paris owl:sameAs :q90 . :lutetia owl:sameAs :q90 . :q90 a :Town .".to_owned(),
    ];
    check_understood(&axioms.concat(), "Parisian = Lutetian, Parisian < Urban, Roman | Parisian");
}

#[test]
fn a_value_leads_on_over_a_transitive_property_and_over_no_other() {
    let places = [
        with_value("Parisian", ":paris"),
        with_value("French", ":france"),
        with_value("European", ":europe"),
        with_some("National", ":Country"),
        ":paris :capitalOf :france . :capitalOf rdfs:subPropertyOf :p .
        :europe :contains :france . :contains owl:inverseOf :p ; rdfs:range :Place .
        :france :anthem :marseillaise . :anthem rdfs:domain :Country ."
            .to_owned(),
    ];
    let places = places.concat();
    check_understood(&places, "Parisian | French, French | European, French < National, Parisian | National");
    let transitive = places + ":p a owl:TransitiveProperty .";
    check(&transitive, "Parisian < French, French < European, Parisian < European, Parisian < National");
}

#[test]
fn a_datatype_is_below_the_wider_ones() {
    let axioms = [
        with_some("Byte", "xsd:unsignedByte"),
        with_some("Int", "xsd:int"),
        with_some("Count", "xsd:nonNegativeInteger"),
        with_some("Real", "owl:real"),
        with_some("Token", "xsd:token"),
        with_some("Text", "xsd:string"),
        with_some("Any", "rdfs:Literal"),
        ":One owl:equivalentClass [ owl:onProperty :p ; owl:minCardinality 1 ] .".to_owned(),
    ];
    check_understood(
        &axioms.concat(),
        "Byte < Int, Byte < Count, Int | Count, Int < Real, Token < Text, Text | Real, Text < Any, Any = One",
    );
}

#[test]
fn a_literal_is_one_value_however_it_is_written_and_is_in_each_datatype_that_holds_it() {
    let axioms = [
        with_value("Seven", "7"),
        with_value("Padded", "'+07'^^xsd:int"),
        with_value("Pointed", "7.0"),
        with_value("Word", "'7'"),
        with_value("Minus", "-7"),
        with_value("Half", "0.5"),
        with_value("Yes", "true"),
        with_value("Bit", "'1'^^xsd:boolean"),
        with_some("Count", "xsd:nonNegativeInteger"),
        with_some("Flag", "xsd:boolean"),
        with_some("Text", "xsd:string"),
    ];
    check_understood(
        &axioms.concat(),
        "Seven = Padded, Seven = Pointed, Seven | Word, Seven < Count, Minus | Count, Half | Count, \
         Yes = Bit, Yes < Flag, Word < Text, Seven | Text",
    );
}

#[test]
fn a_datatype_whose_base_is_no_datatype_is_only_counted() {
    let axioms = with_some("A", ":Odd") + &with_some("B", "owl:Thing");
    let warnings = check(&format!("{axioms} :Odd owl:onDatatype {} .", some(":q", ":Horse")), "A < B");
    assert!(warnings[0].contains("`Odd` (owl:onDatatype)"), "{warnings:?}");
}

#[test]
fn what_is_not_worked_out_about_values_is_counted() {
    let facets = "owl:onDatatype xsd:integer ; owl:withRestrictions ( [ xsd:minInclusive 18 ] )";
    let whole = with_some("Whole", "xsd:integer");
    let cases = [
        (with_some("A", &format!("[ {facets} ]")), "A < Whole", "`A` (owl:withRestrictions)"),
        (with_some("A", ":Age") + &format!(":Age {facets} ."), "A < Whole", "`Age` (owl:onDatatype)"),
        (with_value("A", "'a'") + &with_some("B", "xsd:token"), "A | B", "`token` (a value that may be"),
        (with_value("A", ":paris") + ":paris :p 75 .", "A | Whole", "`p` (a literal value"),
        (
            ":A a owl:Class . :p rdfs:domain [ owl:onProperty :q ; owl:hasValue :paris ] . :paris :p :france ."
                .to_owned(),
            "A | Whole",
            "`paris` (an individual within a domain",
        ),
    ];
    for (axioms, claims, expected) in cases {
        let warnings = check(&(axioms + &whole), claims);
        assert!(warnings[0].starts_with("1 axiom") && warnings[0].contains(expected), "{warnings:?}");
    }
}
