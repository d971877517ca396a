from .mail import mail_text as mail_text
from .reader import open_table as open_table
from .reader import read_table as read_table
from .reader import read_text as read_text
from .table import Table as Table
from .texts import Texts as Texts
from .texts import read_texts as read_texts
