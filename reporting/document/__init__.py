"""A report as data: styled text, blocks and plots, free of any format's markup."""
