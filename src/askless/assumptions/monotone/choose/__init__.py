"""Choosing questions under a monotone rule. Nothing here can write a label."""
