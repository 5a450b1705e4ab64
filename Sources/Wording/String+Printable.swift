extension String {
  /// With control characters spelled out. Names and row keys come from the database, and must not steer a terminal,
  /// forge a line or reorder one.
  package var printable: String {
    unicodeScalars.reduce(into: "") { result, scalar in
      let properties = scalar.properties
      if [.control, .lineSeparator, .paragraphSeparator].contains(properties.generalCategory)
        || properties.isBidiControl
      {
        result += scalar.escaped(asASCII: true)
      } else {
        result.unicodeScalars.append(scalar)
      }
    }
  }
}
