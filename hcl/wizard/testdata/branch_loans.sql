select count(*) as n
from loans l join books b on b.id = l.book_id
where l.branch = current_setting('mcp.branch', true) and b.isbn = '&Isbn';
