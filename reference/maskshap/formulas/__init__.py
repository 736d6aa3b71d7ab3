"""The papers, literally: numpy and the standard library, with no checks, options or tricks.

"2022" is Bozorgpanah, Torra and Aliahmadipour, doi 10.3390/technologies10060125.
"2024" is Bozorgpanah and Torra, doi 10.1007/s13748-024-00315-2.
"""
