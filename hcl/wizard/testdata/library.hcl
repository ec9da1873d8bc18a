database "lending" {
  url = "postgres://library@db.example.com:5432/lending"

  pool {
    max_size     = 4
    min_idle     = 1
    max_wait     = "30s"
    idle_timeout = "2m"
  }
}

server "library" {
  database     = database.lending
  instructions = "Front desk of the \"Bücherei\" 📚. Fees are in $${currency}, %%{rounded}."

  limits { max_rows = 10000 }

  # Only for running without the gateway.
  token {}

  context "BRANCH" {}

  # Review each scope below. "database" claims that the database's own code or policy
  # filters by the context. If nothing does, pin the object, or say "shared".

  table "books" {
    keyed_only = true
    scope      = "database" # TODO: review

    tool "books_loans_book_fk" { description = "List the loans of a book." }
    tool "books_dropped_long_ago" { description = "No index has this name." }
    tool "books_books_isbn_key" { description = "Find a book by its ISBN." }
  }

  table "loans" {
    operations = ["read", "create", "update", "delete"]
    keyed_only = true
    scope      = "database" # TODO: review

    tool "loans_insert" { description = "Lend a book." }
  }

  table "visits" {
    operations = ["read", "create", "update", "delete"]
    keyed_only = true
    scope      = "database" # TODO: review
  }

  table "book_tags" {
    operations = ["read", "update"]
    keyed_only = true
    scope      = "database" # TODO: review
  }

  table "archive.\"Old Books\"" {
    keyed_only = true
    scope      = "database" # TODO: review
  }

  routine "library_desk.late_fee" {
    description = "The fee for some days."
    scope       = "database" # TODO: review
  }

  routine "loans_delete" {
    name  = "loans_delete_2"
    scope = "database" # TODO: review
  }

  query "booksby" {
    description = "Books by an author, or about one."
    scope       = "database" # TODO: review
    sql         = <<-SQL
      select title, 'sure?' as note
      from books
      where (author = :ParamAuthor or title like '%' || :ParamAuthor)
        and year >= :ParamSince
      order by id
    SQL

    param "ParamAuthor" { type = "string" }
    param "ParamSince" { type = "number" }
  }

  query "_2_weeks_more" {
    writes = true
    scope  = "database" # TODO: review
    sql    = "update loans set due = due + 14 where id = :ParamLoan and due < :ParamParam2"

    param "ParamLoan" { type = "string" }
    param "ParamParam2" { type = "date" }
  }

  query "branch_loans" {
    scope = "database" # TODO: review
    sql   = <<-SQL
      select count(*) as n
      from loans l join books b on b.id = l.book_id
      where l.branch = current_setting('mcp.branch', true) and b.isbn = :ParamIsbn
    SQL

    param "ParamIsbn" { type = "string" }
  }

  sequence "card_no" {}
}
