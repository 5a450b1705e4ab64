import StoreAPI

/// An UPDATE of plaintext, whose failure is caught inside the server. An error that got out would be logged together
/// with the row or the value that it is about.
enum QuietUpdate {
  /// SQL for the number of rows that it wrote.
  static let written = "current_setting('migrator.written')::int8"

  /// The classes of SQLSTATE that are about locks, privileges and resources, and never about a row.
  private static let passedOn = "'{08, 25, 40, 42, 53, 55, 57, 58}'"

  /// `update` reads its arrays from the query that `source` names, and returns a row for each that it wrote. The last statement's result is
  /// for `refusal`.
  static func statements(running update: String, after source: String, from staging: Staging) -> [Statement] {
    // Only a constraint's own message is known to quote no value. A deferred one would fail outside the block.
    let block = """
      #variable_conflict use_column
      DECLARE
        migrator_written int8 := 0;
        migrator_refusal text := '';
        migrator_constraint text;
        migrator_column text;
      BEGIN
        BEGIN
          SET CONSTRAINTS ALL IMMEDIATE;
          WITH \(source), written AS (\(update))
          SELECT count(*) INTO migrator_written FROM written;
        EXCEPTION WHEN OTHERS OR assert_failure THEN
          IF left(SQLSTATE, 2) = ANY (\(passedOn)) THEN RAISE; END IF;
          GET STACKED DIAGNOSTICS migrator_constraint = CONSTRAINT_NAME, migrator_column = COLUMN_NAME;
          migrator_written := 0;
          migrator_refusal := CASE
            WHEN left(SQLSTATE, 2) = '23' AND migrator_constraint || migrator_column <> '' THEN SQLERRM
            WHEN left(SQLSTATE, 2) = '22' THEN 'its column would refuse or change a value (SQLSTATE ' || SQLSTATE || ')'
            ELSE 'Postgres refuses it (SQLSTATE ' || SQLSTATE || ')' END;
        END;
        \(staging.emptying);
        PERFORM set_config('migrator.written', migrator_written::text, true),
          set_config('migrator.refusal', migrator_refusal, true);
      END
      """
    return [Statement("DO \(SQLText.literal(block))"), Statement("SELECT current_setting('migrator.refusal')")]
  }

  static func refusal(in result: QueryResult) -> StoreError? {
    guard let reason = result.text(), !reason.isEmpty else { return nil }
    return StoreError(.rejected, reason)
  }
}
