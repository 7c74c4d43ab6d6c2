"""What one page draws. Controls that several pages share are in `widgets`."""
