"""The two channels: topic knowledge and technique cards."""
