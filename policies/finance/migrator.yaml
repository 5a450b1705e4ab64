# A personal-finance store: account numbers, amounts and notes.
# Try it in this folder: migrator run --dry-run --database fixture.sql
version: 1
database: finance.sqlite

tables:
  accounts:
    fields:
      # Tied to its row: a number that is copied to another account is reported.
      account_number: {bind: row}
      # Padded, since the length of a ciphertext would show the size of an amount.
      balance_cents: {pad: true}

  transactions:
    # The columns to page by. The primary key is the default; it is spelled out here to show the form.
    key: [account_id, sequence]
    # SQL can no longer sum these amounts or search these notes. The date and the category stay readable.
    fields:
      amount_cents: {pad: true}
      payee: {pad: true}
      note:
